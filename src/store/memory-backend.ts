import type { Backend, Blob, Changes } from "./backend.js";

/** Keeps nothing past the process, so it need not record entries: the shelves know their own. */
export class MemoryBackend implements Backend {
  readonly durable = false;
  lastId = 0;
  private readonly blobs = new Map<number, Blob>();
  private readonly tables = new Map<string, Map<string, string>>();

  async commit({ added, removedBlobs, values }: Changes): Promise<void> {
    for (const { id, bytes, metadata, rows } of added) {
      this.blobs.set(id, { bytes, metadata });
      this.lastId += rows.length;
    }
    for (const id of removedBlobs) this.blobs.delete(id);
    for (const { table, key, value } of values) {
      if (value === undefined) this.table(table).delete(key);
      else this.table(table).set(key, value);
    }
  }

  hasRoomFor(): boolean {
    return true;
  }

  blob(id: number): Blob | undefined {
    return this.blobs.get(id);
  }

  note(): undefined {}

  rows(): [] {
    return [];
  }

  value(table: string, key: string): string | undefined {
    return this.table(table).get(key);
  }

  values(table: string): Iterable<[string, string]> {
    return [...this.table(table)].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  summarize(): void {}

  async close(): Promise<void> {}

  private table(name: string): Map<string, string> {
    const table = this.tables.get(name) ?? new Map<string, string>();
    this.tables.set(name, table);
    return table;
  }
}
