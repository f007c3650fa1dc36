import type { Logger } from "pino";
import {
  type Clock,
  describeError,
  type Meter,
  OverloadedError,
  type Storage,
  type Table,
  type Transaction,
} from "../component/index.js";
import { type AnyBatch, Batch, SIGNALS } from "../otlp/index.js";
import type { Backend } from "./backend.js";
import { BlobUsers } from "./blobs.js";
import { Committer } from "./committer.js";
import { Custody } from "./custody.js";
import { StoredEntry } from "./entry.js";
import { belongsTo, partsOf, shelfName } from "./names.js";
import { type Claim, Quota } from "./quota.js";
import { type DropReason, type ShelfSurroundings, StoreShelf } from "./shelf.js";
import { Throttle } from "./throttle.js";
import { StoreTransaction } from "./transaction.js";

export interface StoreOptions {
  readonly maxBytes: number;
  readonly clock: Clock;
  readonly log: Logger;
  readonly meter: Meter;
  /** Called once the backend has closed. */
  release?(): Promise<void>;
}

type Work = (transaction: Transaction) => void | Promise<void>;

export const DEAD_LETTERS: Claim = { share: 0.1, borrows: false };
const SUMMARY_INTERVAL = 2000;
/** How long a failed commit counts as trouble when no later one shows otherwise. */
const TROUBLE_TIME = 5000;

/** Everything durable: shelves of batches and tables of small values, written in transactions. */
export class Store implements ShelfSurroundings {
  readonly quota: Quota;
  readonly custody = new Custody((callbacks) => this.run(callbacks));
  private readonly committer: Committer;
  private readonly byName = new Map<string, StoreShelf>();
  private readonly throttle = new Throttle();
  private readonly summaryTimer = setInterval(() => this.summarize(), SUMMARY_INTERVAL).unref();
  private owners: readonly string[] | undefined;
  private failure: { reason: string; time: number; bytes: number } | undefined;

  constructor(
    readonly backend: Backend,
    private readonly options: StoreOptions,
  ) {
    const users = new BlobUsers();
    this.quota = new Quota(options.maxBytes);
    this.committer = new Committer(backend, users, this.quota);
    const entries: StoredEntry[] = [];
    for (const [id, blobId, shelf, signal, count, bytes, time] of backend.rows()) {
      // The name from the list is shared, where the decoded one is a copy for each entry.
      const entry = new StoredEntry(SIGNALS[SIGNALS.indexOf(signal)] ?? signal, count, bytes, time);
      entry.id = id;
      entry.blobId = blobId;
      this.shelf(shelf).restore(entry);
      entries.push(entry);
    }
    this.quota.used += users.restore(entries);
    options.meter.gauge("agentcol_store_bytes", "Bytes in the store.", {}, () => this.quota.used);
    options.meter.gauge("agentcol_store_capacity_bytes", "Bytes that it may hold.", {}, () => options.maxBytes);
    options.meter.gauge("agentcol_store_orphaned_items", "Stored items whose component is not in the config.", {}, () =>
      this.shelves().reduce((sum, { name, items }) => sum + (this.isOrphaned(name) ? items : 0), 0),
    );
  }

  /** Why the store refuses new data, such as a full disk. */
  get trouble(): string | undefined {
    const { failure } = this;
    if (failure && performance.now() - failure.time > TROUBLE_TIME && this.backend.hasRoomFor(failure.bytes)) {
      this.failure = undefined;
    }
    return this.failure?.reason;
  }

  shelves(): StoreShelf[] {
    return [...this.byName.values()];
  }

  shelf(name: string): StoreShelf {
    const known = this.byName.get(name);
    if (known) return known;
    const shelf = new StoreShelf(name, this);
    this.byName.set(name, shelf);
    return shelf;
  }

  table<T>(table: string): Table<T> {
    const { backend } = this;
    const write = (transaction: Transaction, key: string, value?: string) =>
      void (transaction as StoreTransaction).values.push({ table, key, value });
    return {
      get(key) {
        const json = backend.value(table, key);
        return json === undefined ? undefined : (JSON.parse(json) as T);
      },
      *entries() {
        for (const [key, json] of backend.values(table)) yield [key, JSON.parse(json) as T];
      },
      put: (transaction, key, value) => write(transaction, key, JSON.stringify(value)),
      remove: (transaction, key) => write(transaction, key),
    };
  }

  /** The part of the store that belongs to one component. */
  storageFor(owner: string): Storage {
    return {
      durable: this.backend.durable,
      shelf: (name) => this.shelf(shelfName(owner, name)).claim({ share: 1, borrows: true }),
      table: (name) => this.table(shelfName(owner, name)),
      setAside: async (signal, bytes, reason) => {
        const dead = this.shelf(shelfName(owner, "dead")).claim(DEAD_LETTERS);
        const record = Batch.trusted(signal, bytes, 1) as AnyBatch;
        await this.commit((transaction) => dead.displace(transaction, record, "dead_letters_full", reason));
      },
      transact: async (work) => void (await this.commit(work)),
    };
  }

  /** Runs a request's work, and resolves when its sender may be answered. */
  async transact(work: Work): Promise<void> {
    const { delays } = await this.commit(work);
    for (const delay of delays) await delay();
  }

  /** Takes their part of the store from the shelves of all other components, and reports those that hold data. */
  keepOnly(owners: Iterable<string>): void {
    this.owners = [...owners];
    for (const shelf of this.shelves()) {
      if (!this.isOrphaned(shelf.name)) continue;
      shelf.claim(undefined);
      if (shelf.length === 0) continue;
      this.options.log.warn(
        { queue: shelf.name, items: shelf.items },
        "Stored data is orphaned, since its component is not in the config; it is kept for `agentcol queue replay` or `purge`",
      );
    }
  }

  isOrphaned(shelf: string): boolean {
    return this.owners?.every((owner) => !belongsTo(shelf, owner)) ?? false;
  }

  summarize(): void {
    const summaries = this.shelves().flatMap(({ name, oldest, items }) =>
      oldest ? [[name, { oldestId: oldest.id, items }] as const] : [],
    );
    this.backend.summarize(Object.fromEntries(summaries));
  }

  async close(): Promise<void> {
    clearInterval(this.summaryTimer);
    await this.committer.idle();
    this.summarize();
    await this.backend.close();
    await this.options.release?.();
  }

  now(): number {
    return this.options.clock.now();
  }

  countDropped(queue: string, reason: DropReason, items: number): void {
    const { log, meter } = this.options;
    meter
      .counter("agentcol_store_dropped_items_total", "Stored items that were given up.", ["queue", "reason"])
      .inc({ queue, reason }, items);
    const { section, id: exporter } = partsOf(queue);
    if (section === "exporters") {
      meter
        .counter("agentcol_exporter_dropped_items_total", "The same, by exporter.", ["exporter", "reason"])
        .inc({ exporter, reason }, items);
    }
    if (this.throttle.allows(`${queue} ${reason}`)) {
      log[reason === "damaged" ? "error" : "warn"]({ queue, reason, items }, "Stored data was dropped");
    }
  }

  private async commit(work: Work): Promise<StoreTransaction> {
    const transaction = new StoreTransaction();
    try {
      await work(transaction);
    } catch (error) {
      this.abort(transaction);
      throw error;
    }
    if (transaction.isEmpty) return this.finish(transaction);
    return new Promise((resolve, reject) =>
      this.committer.submit(transaction, (error) => {
        if (error === undefined) resolve(this.finish(transaction));
        else reject(this.fail(transaction, error));
      }),
    );
  }

  private finish(transaction: StoreTransaction): StoreTransaction {
    if (this.failure && transaction.intake >= this.failure.bytes) this.failure = undefined;
    this.run(transaction.committed);
    if (this.backend.durable) this.run(transaction.safe);
    else this.custody.follow(transaction);
    return transaction;
  }

  private fail(transaction: StoreTransaction, error: unknown): OverloadedError {
    const reason = `the store cannot be written: ${describeError(error)}`;
    this.failure = { reason, time: performance.now(), bytes: transaction.intake };
    if (this.throttle.allows("commit")) this.options.log.error({ error: reason }, "Senders are told to try again");
    this.abort(transaction);
    return new OverloadedError(reason);
  }

  /** Undoes in the reverse order of the doing. */
  private abort(transaction: StoreTransaction): void {
    this.run(transaction.aborted.reverse());
  }

  /** The outcome is settled, so a callback that throws must not keep it from the others. */
  private run(callbacks: readonly (() => void)[]): void {
    for (const callback of callbacks) {
      try {
        callback();
      } catch (error) {
        this.options.log.error({ error: describeError(error) }, "A transaction's callback failed");
      }
    }
  }
}
