import type { Transaction } from "../component/index.js";
import type { Backend, Write } from "./backend.js";

export class StoreTransaction implements Transaction {
  readonly writes: Write[] = [];
  /** The blobs that this transaction adds, by their bytes, so that branches share them. */
  readonly blobIds = new Map<Buffer, number>();
  private readonly committed: (() => void)[] = [];
  private readonly aborted: (() => void)[] = [];

  onCommit(callback: () => void): void {
    this.committed.push(callback);
  }

  onAbort(callback: () => void): void {
    this.aborted.push(callback);
  }

  settle(outcome: "committed" | "aborted"): void {
    for (const callback of this[outcome]) callback();
  }
}

/** Groups commits: all the transactions that end while one sync is under way share the next. */
export class Committer {
  private waiting: Write[] = [];
  private next: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly backend: Backend) {}

  commit(writes: readonly Write[]): Promise<void> {
    this.piggyback(writes);
    if (!this.next) {
      this.next = this.last.then(() => {
        const group = this.waiting;
        this.waiting = [];
        this.next = undefined;
        return group.length > 0 ? this.backend.commit(group) : undefined;
      });
      this.last = this.next.catch(() => {});
    }
    return this.next;
  }

  /** Writes that may wait for the next commit, and may be lost. */
  piggyback(writes: readonly Write[]): void {
    for (const write of writes) this.waiting.push(write);
  }
}
