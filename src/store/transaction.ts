import type { Transaction } from "../component/index.js";
import type { Blob, ValueWrite } from "./backend.js";
import type { StoredEntry } from "./entry.js";

export interface Addition {
  readonly shelf: string;
  readonly entry: StoredEntry;
}

export interface PendingBlob extends Blob {
  readonly additions: Addition[];
}

export class StoreTransaction implements Transaction {
  readonly blobs: PendingBlob[] = [];
  readonly removed: StoredEntry[] = [];
  readonly values: ValueWrite[] = [];
  /** The added entries that have yet to be delivered, which dead letters have not. */
  readonly undelivered: StoredEntry[] = [];
  /** What the sender's answer waits for, after the commit. */
  readonly delays: (() => Promise<void>)[] = [];
  readonly committed: (() => void)[] = [];
  readonly aborted: (() => void)[] = [];
  readonly safe: (() => void)[] = [];
  private latestByBytes: Map<Buffer, PendingBlob> | undefined;

  get isEmpty(): boolean {
    return this.blobs.length + this.removed.length + this.values.length === 0;
  }

  /** The bytes it brings in. One that also removes entries moves data towards the exit, and must go on when room is short. */
  get intake(): number {
    return this.removed.length > 0 ? 0 : this.blobs.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }

  onCommit(callback: () => void): void {
    this.committed.push(callback);
  }

  onSafe(callback: () => void): void {
    this.safe.push(callback);
  }

  onAbort(callback: () => void): void {
    this.aborted.push(callback);
  }

  /** Says whether the blob is new, or shared with another branch that added the same. */
  add(blob: Blob, addition: Addition): boolean {
    this.latestByBytes ??= new Map();
    const known = this.latestByBytes.get(blob.bytes);
    if (known && JSON.stringify(known.metadata) === JSON.stringify(blob.metadata)) {
      known.additions.push(addition);
      return false;
    }
    const pending = { bytes: blob.bytes, metadata: blob.metadata, additions: [addition] };
    this.blobs.push(pending);
    this.latestByBytes.set(blob.bytes, pending);
    return true;
  }
}
