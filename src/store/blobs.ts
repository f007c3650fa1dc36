import type { StoredEntry } from "./entry.js";

/** Knows which entry is the last to use its blob. Only shared blobs are counted: the rest have one user. */
export class BlobUsers {
  private readonly shared = new Map<number, number>();

  share(blobId: number, users: number): void {
    if (users > 1) this.shared.set(blobId, users);
  }

  /** Counts the users among entries from an earlier run, and returns the bytes of their blobs. */
  restore(entries: readonly StoredEntry[]): number {
    let bytes = 0;
    for (const entry of entries) {
      if (entry.id === entry.blobId) continue;
      const users = this.shared.get(entry.blobId) ?? 0;
      if (users === 0) bytes += entry.bytes;
      this.shared.set(entry.blobId, users + 1);
    }
    for (const entry of entries) {
      if (entry.id !== entry.blobId) continue;
      const users = this.shared.get(entry.id);
      if (users) this.shared.set(entry.id, users + 1);
      else bytes += entry.bytes;
    }
    return bytes;
  }

  /** Of entries that go together, those that take a blob with them. Call `apply` once they have gone. */
  release(entries: Iterable<StoredEntry>): { lastUsers: StoredEntry[]; apply(): void } {
    const left = new Map<number, number>();
    const lastUsers: StoredEntry[] = [];
    for (const entry of entries) {
      const users = left.get(entry.blobId) ?? this.shared.get(entry.blobId);
      if (users !== undefined) left.set(entry.blobId, users - 1);
      if ((users ?? 1) === 1) lastUsers.push(entry);
    }
    const apply = () => {
      for (const [blobId, users] of left) {
        if (users > 1) this.shared.set(blobId, users);
        else this.shared.delete(blobId);
      }
    };
    return { lastUsers, apply };
  }
}
