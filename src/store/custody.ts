import type { StoredEntry } from "./entry.js";
import type { StoreTransaction } from "./transaction.js";

/**
 * Tells when a transaction on a store in memory is safe. Whoever waits for an entry goes on to wait
 * for what the transaction that removes it adds, and so follows data from a sampler into the queues.
 */
export class Custody {
  private readonly waiters = new Map<StoredEntry, () => void>();

  constructor(private readonly run: (callbacks: readonly (() => void)[]) => void) {}

  follow({ safe, removed, undelivered }: StoreTransaction): void {
    const callbacks = [...safe, ...removed.flatMap((entry) => this.take(entry) ?? [])];
    if (callbacks.length === 0) return;
    let left = undelivered.length;
    if (left === 0) this.run(callbacks);
    const leave = () => {
      if (--left === 0) this.run(callbacks);
    };
    for (const entry of undelivered) this.waiters.set(entry, leave);
  }

  /** For an entry that was dropped, so that nothing follows from it. */
  end(entry: StoredEntry): void {
    this.take(entry)?.();
  }

  private take(entry: StoredEntry): (() => void) | undefined {
    const waiter = this.waiters.get(entry);
    this.waiters.delete(entry);
    return waiter;
  }
}
