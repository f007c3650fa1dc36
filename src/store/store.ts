import type { Logger } from "pino";
import {
  type Clock,
  describeError,
  type Entry,
  type Meter,
  OverloadedError,
  type Storage,
  type Table,
  type Transaction,
} from "../component/index.js";
import type { Backend } from "./backend.js";
import { Blobs } from "./blobs.js";
import { type ShelfSurroundings, StoreShelf } from "./shelf.js";
import { Committer, StoreTransaction } from "./transaction.js";

export interface StoreOptions {
  readonly maxBytes: number;
  readonly clock: Clock;
  readonly log: Logger;
  readonly meter: Meter;
}

/** Everything durable: shelves of batches and tables of small values, written in transactions. */
export class Store implements ShelfSurroundings {
  readonly blobs: Blobs;
  private readonly committer: Committer;
  private readonly shelves = new Map<string, StoreShelf>();
  private shares = 0;

  constructor(
    private readonly backend: Backend,
    private readonly options: StoreOptions,
  ) {
    this.committer = new Committer(backend);
    this.blobs = new Blobs(backend, this.committer);
    for (const { shelf, id, row } of backend.entries()) this.shelf(shelf, 0).restore(id, row);
    this.blobs.sweep();
  }

  /** The shelves in use divide the store's size among them, in proportion to their shares. */
  shelf(name: string, share: number): StoreShelf {
    const shelf = this.shelves.get(name) ?? new StoreShelf(name, this);
    this.shelves.set(name, shelf);
    this.shares += share - shelf.share;
    shelf.share = share;
    return shelf;
  }

  table<T>(table: string): Table<T> {
    const { backend } = this;
    const write = (transaction: Transaction, key: string, value?: string) =>
      void (transaction as StoreTransaction).writes.push({ to: "tables", table, key, value });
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
      shelf: (name) => this.shelf(`${owner}:${name}`, 1),
      table: (name) => this.table(`${owner}:${name}`),
      transact: (work) => this.transact(work),
    };
  }

  async transact(work: (transaction: Transaction) => void | Promise<void>): Promise<void> {
    const transaction = new StoreTransaction();
    try {
      await work(transaction);
      if (transaction.writes.length > 0) await this.commit(transaction);
    } catch (error) {
      transaction.settle("aborted");
      throw error;
    }
    transaction.settle("committed");
  }

  async close(): Promise<void> {
    await this.committer.commit([]).finally(() => this.backend.close());
  }

  now(): number {
    return this.options.clock.now();
  }

  capacityOf(shelf: StoreShelf): number {
    return Math.floor((this.options.maxBytes * shelf.share) / this.shares);
  }

  reportDamage({ name }: StoreShelf, { count }: Entry): void {
    this.options.log.error({ shelf: name, items: count }, "A stored record is damaged and cannot be read");
    this.options.meter
      .counter("agentcol_store_damaged_items_total", "Items lost to damaged records.", ["shelf"])
      .inc({ shelf: name }, count);
  }

  private commit(transaction: StoreTransaction): Promise<void> {
    return this.committer.commit(transaction.writes).catch((error) => {
      throw new OverloadedError(`the store cannot be written: ${describeError(error)}`);
    });
  }
}
