import type { Backend, Blob } from "./backend.js";
import type { Committer, StoreTransaction } from "./transaction.js";

/** Counts the entries that use each blob, and deletes a blob after its last entry has gone. */
export class Blobs {
  private readonly users = new Map<number, number>();
  private nextId = 1;

  constructor(
    private readonly backend: Backend,
    private readonly committer: Committer,
  ) {}

  /** Stores the blob, unless the transaction already has, and counts one more user. */
  add(transaction: StoreTransaction, blob: Blob): number {
    let id = transaction.blobIds.get(blob.bytes);
    if (id === undefined) {
      id = this.nextId++;
      transaction.blobIds.set(blob.bytes, id);
      transaction.writes.push({ to: "blobs", id, value: blob });
    }
    this.retain(id);
    return id;
  }

  read(id: number): Blob | undefined {
    return this.backend.blob(id);
  }

  retain(id: number): void {
    this.users.set(id, (this.users.get(id) ?? 0) + 1);
    this.nextId = Math.max(this.nextId, id + 1);
  }

  release(id: number): void {
    const users = (this.users.get(id) ?? 1) - 1;
    if (users > 0) this.users.set(id, users);
    else {
      this.users.delete(id);
      this.committer.piggyback([{ to: "blobs", id }]);
    }
  }

  /** Deletes the blobs that a crash left without an entry. Call it once every entry is retained. */
  sweep(): void {
    for (const id of this.backend.blobIds()) {
      this.retain(id);
      this.release(id);
    }
  }
}
