import type { Exporter, Transaction } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import type { Store, StoreShelf } from "../../store/index.js";
import { Lane, type LaneOptions } from "./lane.js";

/** How long the requests in flight to a backend that has left may take. */
const GRACE = 1000;

/**
 * An exporter's data lanes: one, or one for each of its shards. Data on a shelf with no backend, such as
 * that of a shard that has left, is divided among the shards as soon as there are any.
 */
export class Lanes {
  /** By the name of their shelf. */
  private readonly lanes = new Map<string, Lane>();
  /** The names of the shelves that have a backend. */
  private served = new Set<string>();
  private changing = Promise.resolve();
  private stopped = false;

  constructor(
    private readonly exporter: Exporter,
    private readonly store: Store,
    /** The name of the shelf for data that is not divided. */
    private readonly base: string,
    private readonly options: Omit<LaneOptions, "send" | "forward">,
  ) {}

  get all(): Lane[] {
    return [...this.lanes.values()];
  }

  get shelves(): StoreShelf[] {
    return this.store.shelves().filter(({ name }) => name === this.base || name.startsWith(`${this.base}@`));
  }

  async start(): Promise<void> {
    const update = () => {
      this.changing = this.changing.then(() => this.update());
    };
    this.exporter.shards?.watch(update);
    update();
    await this.changing;
  }

  async stop(grace: number): Promise<void> {
    this.stopped = true;
    await this.changing;
    await Promise.all(this.all.map((lane) => lane.stop(grace)));
  }

  /** Resolves once every lane has sent what it holds. */
  async flush(): Promise<void> {
    await this.changing;
    for (const served of [false, true]) {
      const lanes = this.all.filter(({ shelf }) => this.served.has(shelf.name) === served);
      await Promise.all(lanes.map(({ queue }) => queue.idle()));
    }
  }

  laneOf(shelf: StoreShelf): Lane | undefined {
    return this.lanes.get(shelf.name);
  }

  /** The shelves that a batch goes to, each with its part. */
  route(batch: AnyBatch): [StoreShelf, AnyBatch][] {
    const { shards } = this.exporter;
    if (!shards?.names().length) return [[this.store.shelf(this.base), batch]];
    return [...shards.split(batch)].map(([shard, part]) => [this.shelfOf(shard), part.fork() as AnyBatch]);
  }

  private shelfOf(shard: string | undefined): StoreShelf {
    return this.store.shelf(shard === undefined ? this.base : `${this.base}@${shard}`);
  }

  private async update(): Promise<void> {
    if (this.stopped) return;
    const shards = this.exporter.shards?.names() ?? [undefined];
    const served = new Map(shards.map((shard) => [this.shelfOf(shard).name, shard]));
    const base = this.shelfOf(undefined);
    const claimants = served.size > 0 ? [...served.keys()] : [base.name];
    const claim = { share: 1 / claimants.length, borrows: this.options.settings.sending_queue.on_full === "refuse" };
    for (const shelf of this.shelves) shelf.claim(claimants.includes(shelf.name) ? claim : undefined);

    const outdated = this.all.filter(({ shelf }) => !(served.has(shelf.name) && this.served.has(shelf.name)));
    await Promise.all(outdated.map((lane) => lane.stop(GRACE)));
    for (const { shelf } of outdated) this.lanes.delete(shelf.name);
    this.served = new Set(served.keys());
    if (served.size === 0) return;
    for (const shelf of this.shelves.filter(({ name }) => !this.lanes.has(name))) {
      const shard = served.get(shelf.name);
      const lane = new Lane(shelf, {
        ...this.options,
        send: (batch, abort) => this.exporter.send(batch, abort, shard),
        forward: served.has(shelf.name) ? undefined : (batch, transaction) => this.forward(batch, transaction),
      });
      this.lanes.set(shelf.name, lane);
      lane.queue.start();
    }
  }

  /** The data is in the store already, so no quota stands in its way. */
  private forward(batch: AnyBatch, transaction: Transaction): void {
    for (const [shelf, part] of this.route(batch)) shelf.force(transaction, part);
  }
}
