import {
  type Batching,
  type Context,
  type Exporter,
  type ExporterSettings,
  type Lifecycle,
  OverloadedError,
  type Transaction,
} from "../../component/index.js";
import { type AnyBatch, Batch, type Logs } from "../../otlp/index.js";
import { DEAD_LETTERS, type Store, type StoreShelf, type StoreTransaction, shelfName } from "../../store/index.js";
import { combineBatching, waitsForResult } from "./batching.js";
import { Lane } from "./lane.js";
import { Lanes } from "./lanes.js";
import { Limit } from "./limit.js";
import { countItems } from "./sender.js";

export interface DestinationSettings extends ExporterSettings {
  /** What the processors before the exporter ask of its requests. */
  readonly upstream: readonly Batching[];
  /** How long `stop` lets the queues drain, in milliseconds. */
  readonly drainTime: number;
}

const ALERTS = { share: 0.02, borrows: false };
const WARNING_LEVELS = [1, 0.8, 0.5];
/** How far a queue must fall below a level to warn of it again. */
const WARNING_MARGIN = 0.1;
/** However short the drain, requests in flight get this long, since one that is cut off is sent again. */
const MIN_GRACE = 1000;
/** The longest that a sender is kept waiting when `timeout` sets no limit. */
const MAX_WAIT = 60_000;

/** An exporter with all that every exporter gets: durable queues, retries, dead letters and metrics. */
export class Destination implements Lifecycle {
  readonly settings: DestinationSettings;
  private readonly metadataKeys: readonly string[];
  private readonly limit: Limit;
  private readonly lanes: Lanes;
  private readonly alerts: Lane;
  private readonly dead: StoreShelf;
  private readonly warnedAt = new Map<StoreShelf, number>();
  /** The shelves that refused the last batch offered, and how much each held then. */
  private readonly refusedAt = new Map<StoreShelf, number>();
  private removeGauges: (() => void)[] = [];

  constructor(
    private readonly exporter: Exporter,
    given: DestinationSettings,
    private readonly context: Context,
    store: Store,
  ) {
    const settings = { ...given, ...exporter.settings };
    const nameOf = (part: string) => shelfName(`exporters/${context.id}`, part);
    const batching = combineBatching(settings, [exporter.batching ?? {}, ...settings.upstream]);
    const concurrency = Math.min(
      settings.sending_queue.num_consumers,
      exporter.maxConcurrency ?? Number.POSITIVE_INFINITY,
    );
    this.settings = settings;
    this.metadataKeys = batching.metadataKeys;
    this.limit = new Limit(settings.sending_queue);
    this.dead = store.shelf(nameOf("dead"));
    const options = { settings, context, batching, concurrency, dead: this.dead };
    this.lanes = new Lanes(exporter, store, nameOf("queue"), options);
    this.alerts = new Lane(store.shelf(nameOf("alerts")), {
      ...options,
      batching: { ...batching, minItems: 1 },
      send: (batch, abort) => exporter.send(batch, abort, exporter.shards?.names()[0]),
    });
  }

  get refusing(): boolean {
    return [...this.refusedAt].some(([shelf, bytes]) => shelf.bytes >= bytes);
  }

  async start(): Promise<void> {
    await this.exporter.start?.();
    this.dead.claim(DEAD_LETTERS);
    this.alerts.shelf.claim(ALERTS);
    await this.lanes.start();
    this.alerts.queue.start();
    this.addGauges();
  }

  /** Drains for `drainTime`, or not at all on a reload, then leaves the rest in the store, where another `Destination` can take it up. */
  async stop(reason?: "shutdown" | "reload"): Promise<void> {
    const drainTime = reason === "reload" ? 0 : this.settings.drainTime;
    if (drainTime > 0) {
      await new Promise((resolve) => {
        const deadline = setTimeout(resolve, drainTime);
        void this.flush().then(() => resolve(clearTimeout(deadline)));
      });
    }
    const grace = Math.max(0, MIN_GRACE - drainTime);
    await Promise.all([this.lanes.stop(grace), this.alerts.stop(grace)]);
    const queues = [...this.lanes.shelves, this.alerts.shelf];
    const items = sum(queues, (shelf) => shelf.items);
    if (items > 0 && reason !== "reload") {
      this.context.log.warn(
        { items },
        "Stopping with data that is not delivered; a disk store keeps it for the next start",
      );
    }
    for (const shelf of [...queues, this.dead]) shelf.claim(undefined);
    for (const remove of this.removeGauges) remove();
    await this.exporter.stop?.(reason);
  }

  async flush(): Promise<void> {
    await Promise.all([this.lanes.flush(), this.alerts.queue.idle()]);
  }

  /** Rejects with `OverloadedError` when the queue is full, unless it is set to drop its oldest data. */
  async add(batch: AnyBatch, transaction: Transaction): Promise<void> {
    const prepared = this.withNeededMetadata(this.exporter.prepare?.(batch) ?? batch);
    if (prepared.count === 0) return;
    const { on_full, block_on_overflow } = this.settings.sending_queue;
    for (const [shelf, part] of this.lanes.route(prepared)) {
      const lane = this.lanes.laneOf(shelf);
      const admits = () => this.limit.admits(shelf, part);
      if (block_on_overflow && lane) {
        const deadline = performance.now() + this.longestWait;
        while (!admits() && !lane.stopped && performance.now() < deadline) {
          await lane.until(admits, deadline - performance.now());
        }
      }
      const admitted = admits();
      this.watchLevel(shelf, admitted);
      if (admitted) this.enqueue(shelf, part, transaction);
      else if (on_full === "drop_oldest") this.limit.displace(shelf, part, transaction);
      else {
        this.refusedAt.set(shelf, shelf.bytes);
        throw this.refusal(prepared, `the queue of ${this.context.id} is full`);
      }
    }
    this.announce(prepared, transaction);
  }

  addAlerts(alerts: Logs, transaction: Transaction): void {
    this.alerts.shelf.displace(transaction, this.withNeededMetadata(alerts), "queue_full");
    this.announce(alerts, transaction);
  }

  private get longestWait(): number {
    return this.settings.timeout || MAX_WAIT;
  }

  private enqueue(shelf: StoreShelf, batch: AnyBatch, transaction: Transaction): void {
    const lane = waitsForResult(this.settings) ? this.lanes.laneOf(shelf) : undefined;
    if (lane?.failing) throw this.refusal(batch, `the backend of ${this.context.id} is failing`);
    this.refusedAt.delete(shelf);
    const entry = shelf.force(transaction, batch);
    if (!lane) return;
    (transaction as StoreTransaction).delays.push(() =>
      lane.until(() => !entry.list || lane.failing, this.longestWait),
    );
  }

  private refusal(batch: AnyBatch, reason: string): OverloadedError {
    countItems(this.context, "enqueue_failed", batch);
    return new OverloadedError(reason);
  }

  /** The batch as bytes. Request headers may hold credentials, so only those that the exporter asked for are stored. */
  private withNeededMetadata(batch: AnyBatch): AnyBatch {
    const needed = this.metadataKeys.flatMap((key) => {
      const values = batch.metadata?.[key];
      return values ? [[key, values] as const] : [];
    });
    const metadata = needed.length > 0 ? Object.fromEntries(needed) : undefined;
    return Batch.trusted(batch.signal, batch.encode(), batch.count, metadata) as AnyBatch;
  }

  private announce(batch: AnyBatch, transaction: Transaction): void {
    const { events, id } = this.context;
    if (events.listenerCount("queued") > 0) transaction.onCommit(() => events.emit("queued", id, batch));
  }

  /** Warns once on the way up through each level. */
  private watchLevel(shelf: StoreShelf, hasRoom: boolean): void {
    const fullness = hasRoom ? Math.min(this.limit.fullness(shelf), 0.99) : 1;
    const level = WARNING_LEVELS.find((threshold) => fullness >= threshold) ?? 0;
    const warnedAt = this.warnedAt.get(shelf) ?? 0;
    if (level > warnedAt) {
      const { log, events, id } = this.context;
      log.warn({ queue: shelf.name, items: shelf.items, bytes: shelf.bytes }, `The queue is ${level * 100}% full`);
      events.emit("queueFilling", id, level);
    }
    if (level > warnedAt || fullness < warnedAt - WARNING_MARGIN) this.warnedAt.set(shelf, level);
  }

  private addGauges(): void {
    const { lanes, limit, context } = this;
    const gauge = (name: string, help: string, read: () => number) =>
      context.meter.gauge(name, help, { exporter: context.id }, read);
    const total = (read: (shelf: StoreShelf) => number) => () => sum(lanes.shelves, read);
    this.removeGauges = [
      gauge(
        "otelcol_exporter_queue_size",
        "What is queued: bytes, or the unit of `queue_size`.",
        total((shelf) => limit.size(shelf)),
      ),
      gauge(
        "otelcol_exporter_queue_capacity",
        "What the queue may hold.",
        total((shelf) => shelf.capacity && limit.capacity(shelf)),
      ),
      gauge("otelcol_exporter_in_flight_requests", "Requests under way.", () =>
        sum(lanes.all, ({ queue }) => queue.inFlight),
      ),
      gauge(
        "agentcol_exporter_queued_items",
        "Items that wait to be sent.",
        total((shelf) => shelf.items),
      ),
      gauge("agentcol_exporter_dead_letter_items", "Items kept as dead letters.", () => this.dead.items),
    ];
  }
}

function sum<T>(values: readonly T[], read: (value: T) => number): number {
  return values.reduce((total, value) => total + read(value), 0);
}
