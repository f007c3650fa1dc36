import type { Backend, Blob, Write } from "./backend.js";

/** Keeps nothing past the process, so it need not record entries: the shelves know their own. */
export class MemoryBackend implements Backend {
  private readonly blobs = new Map<number, Blob>();
  private readonly tables = new Map<string, Map<string, string>>();

  async commit(writes: readonly Write[]): Promise<void> {
    for (const write of writes) {
      if (write.to === "blobs") apply(this.blobs, write.id, write.value);
      else if (write.to === "tables") apply(this.table(write.table), write.key, write.value);
    }
  }

  blob(id: number): Blob | undefined {
    return this.blobs.get(id);
  }

  blobIds(): Iterable<number> {
    return this.blobs.keys();
  }

  entries(): [] {
    return [];
  }

  value(table: string, key: string): string | undefined {
    return this.table(table).get(key);
  }

  values(table: string): Iterable<[string, string]> {
    return [...this.table(table)].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  async close(): Promise<void> {}

  private table(name: string): Map<string, string> {
    const table = this.tables.get(name) ?? new Map<string, string>();
    this.tables.set(name, table);
    return table;
  }
}

function apply<K, V>(map: Map<K, V>, key: K, value: V | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}
