import type { Backend, NewBlob, Row } from "./backend.js";
import type { BlobUsers } from "./blobs.js";
import type { Quota } from "./quota.js";
import type { PendingBlob, StoreTransaction } from "./transaction.js";

interface Waiting {
  readonly transaction: StoreTransaction;
  /** Called before the next commit is put together. */
  settle(error?: unknown): void;
}

/** Groups commits: all the transactions that end while one sync is under way share the next. */
export class Committer {
  private readonly waiting: Waiting[] = [];
  private running: Promise<void> | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly users: BlobUsers,
    private readonly quota: Quota,
  ) {}

  submit(transaction: StoreTransaction, settle: Waiting["settle"]): void {
    this.waiting.push({ transaction, settle });
    this.running ??= Promise.resolve().then(() => this.run());
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    while (this.waiting.length > 0) await this.commit(this.waiting.splice(0));
    this.running = undefined;
  }

  private async commit(group: readonly Waiting[]): Promise<void> {
    try {
      await this.write(group.map(({ transaction }) => transaction));
    } catch (error) {
      // On a full disk, the transactions that make room must not fail along with those that need it.
      const others = group.filter(({ transaction }) => transaction.intake === 0);
      const tryAgain = others.length > 0 && others.length < group.length;
      for (const { transaction, settle } of group) if (!tryAgain || transaction.intake > 0) settle(error);
      if (tryAgain) await this.commit(others);
      return;
    }
    for (const { settle } of group) settle();
  }

  private async write(transactions: readonly StoreTransaction[]): Promise<void> {
    const added: NewBlob[] = [];
    let nextId = this.backend.lastId + 1;
    for (const blob of transactions.flatMap(({ blobs }) => blobs)) {
      added.push(numbered(blob, nextId));
      nextId += blob.additions.length;
    }
    // An entry may be removed twice, as when it is purged while it is being sent.
    const removed = [...new Set(transactions.flatMap((transaction) => transaction.removed))].filter(({ list }) => list);
    const { lastUsers, apply } = this.users.release(removed);
    await this.backend.commit({
      added,
      removedRows: removed.map(({ id }) => id),
      removedBlobs: lastUsers.map(({ blobId }) => blobId),
      values: transactions.flatMap(({ values }) => values),
      intake: transactions.reduce((sum, { intake }) => sum + intake, 0),
    });
    apply();
    for (const { id, rows } of added) this.users.share(id, rows.length);
    for (const { bytes } of lastUsers) this.quota.used -= bytes;
  }
}

function numbered({ bytes, metadata, additions }: PendingBlob, id: number): NewBlob {
  const rows = additions.map(({ shelf, entry }, index) => {
    entry.id = id + index;
    entry.blobId = id;
    const row: Row = [entry.id, id, shelf, entry.signal, entry.count, entry.bytes, entry.time];
    if (entry.note !== undefined) row.push(entry.note);
    return row;
  });
  return { id, bytes, metadata, rows };
}
