import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Batching,
  type Context,
  describeError,
  type Entry,
  type Exporter,
  type ExporterSettings,
  type Lifecycle,
  OverloadedError,
  type Transaction,
} from "../../component/index.js";
import type { AnyBatch, Logs } from "../../otlp/index.js";
import type { Store, StoreShelf } from "../../store/index.js";
import { combineBatching } from "./batching.js";
import { Queue } from "./queue.js";
import { type Refusal, Sender } from "./sender.js";

export interface DestinationSettings extends ExporterSettings {
  /** What the processors before the exporter ask of its requests. */
  readonly upstream: readonly Batching[];
  /** How long `stop` lets the queues drain, in milliseconds. */
  readonly drainTime: number;
}

/** The shelves of one exporter, and their shares of the store. */
const SHARES = { queue: 1, alerts: 0.02, dead: 0.1 };
const WARNING_LEVELS = [1, 0.8, 0.5];
const STORE_RETRY_DELAY = 1000;

/** An exporter with all that every exporter gets: durable queues, retries, dead letters and metrics. */
export class Destination implements Lifecycle {
  private readonly stopped = new AbortController();
  private readonly sender: Sender;
  private readonly data: Queue;
  private readonly alerts: Queue;
  private readonly dead: StoreShelf;
  private removeGauges: (() => void)[] = [];
  private warnedAt = 0;

  constructor(
    private readonly exporter: Exporter,
    readonly settings: DestinationSettings,
    private readonly context: Context,
    store: Store,
  ) {
    setMaxListeners(0, this.stopped.signal);
    this.sender = new Sender(exporter, settings, context, this.stopped.signal);
    const shelf = (name: keyof typeof SHARES) => store.shelf(`exporters/${context.id}:${name}`, SHARES[name]);
    const queue = (from: StoreShelf, batching: Required<Batching>) =>
      new Queue(from, {
        batching,
        concurrency: Math.min(
          settings.sending_queue.num_consumers,
          exporter.maxConcurrency ?? Number.POSITIVE_INFINITY,
        ),
        dispatch: (requests, entries) => this.dispatch(from, requests, entries),
      });
    const batching = combineBatching(settings, [exporter.batching ?? {}, ...settings.upstream]);
    this.data = queue(shelf("queue"), batching);
    this.alerts = queue(shelf("alerts"), { ...batching, minItems: 1 });
    this.dead = shelf("dead");
  }

  get refusing(): boolean {
    return this.warnedAt === 1 && this.settings.sending_queue.on_full === "refuse";
  }

  async start(): Promise<void> {
    await this.exporter.start?.();
    const { meter, id } = this.context;
    const { shelf } = this.data;
    const labels = { exporter: id };
    this.removeGauges = [
      meter.gauge("otelcol_exporter_queue_size", "Bytes in the queue.", labels, () => shelf.bytes),
      meter.gauge("otelcol_exporter_queue_capacity", "Bytes that the queue may hold.", labels, () => shelf.capacity),
      meter.gauge("otelcol_exporter_in_flight_requests", "Requests under way.", labels, () => this.data.inFlight),
    ];
    this.data.start();
    this.alerts.start();
  }

  async stop(): Promise<void> {
    const deadline = setTimeout(() => this.halt(), this.settings.drainTime);
    await this.flush();
    clearTimeout(deadline);
    this.halt();
    const left = this.data.shelf.bytes + this.alerts.shelf.bytes;
    if (left > 0)
      this.context.log.warn(
        { bytes: left },
        "Stopping with data that is not delivered; a disk store keeps it for the next start",
      );
    for (const remove of this.removeGauges) remove();
    await this.exporter.stop?.();
  }

  async flush(): Promise<void> {
    await Promise.all([this.data.idle(), this.alerts.idle()]);
  }

  /** Throws `OverloadedError` when the queue is full, unless it is set to drop its oldest data. */
  add(batch: AnyBatch, transaction: Transaction): void {
    const encoded = (this.exporter.prepare?.(batch) ?? batch).fork() as AnyBatch;
    const { shelf } = this.data;
    const fits = shelf.hasRoomFor(encoded.encode().length);
    this.watchLevel(fits);
    if (!fits && this.settings.sending_queue.on_full === "refuse") {
      this.sender.count("enqueue_failed", batch, batch.count);
      throw new OverloadedError(`the queue of ${this.context.id} is full`);
    }
    this.enqueue(this.data, encoded, transaction);
  }

  addAlerts(alerts: Logs, transaction: Transaction): void {
    this.enqueue(this.alerts, alerts, transaction);
  }

  private enqueue(queue: Queue, batch: AnyBatch, transaction: Transaction): void {
    const { length } = batch.encode();
    if (!queue.shelf.hasRoomFor(length)) this.countDropped("queue_full", queue.evict(transaction, length), transaction);
    queue.add(transaction, batch);
    const { events, id } = this.context;
    if (events.listenerCount("queued") > 0) transaction.onCommit(() => events.emit("queued", id, batch));
  }

  private async dispatch(shelf: StoreShelf, requests: AnyBatch[], entries: Entry[]): Promise<void> {
    const { signal } = this.stopped;
    const refusals: Refusal[] = [];
    try {
      for (const request of requests) refusals.push(...(await this.sender.deliver(request)));
      while (!(await this.settle(shelf, entries, refusals))) await sleep(STORE_RETRY_DELAY, undefined, { signal });
      this.watchLevel(true);
    } catch (error) {
      if (!signal.aborted)
        this.context.log.error(
          { error: describeError(error) },
          "Queued data could not be sent; it stays stored until the next start",
        );
    }
  }

  /** Swaps sent entries for their dead letters, if any. Says whether the store took that. */
  private settle(shelf: StoreShelf, entries: Entry[], refusals: Refusal[]): Promise<boolean> {
    const work = (transaction: Transaction) => {
      for (const entry of entries) shelf.remove(transaction, entry);
      for (const refusal of refusals) this.bury(refusal, transaction);
    };
    return this.context.storage.transact(work).then(
      () => true,
      () => false,
    );
  }

  private bury({ batch, reason }: Refusal, transaction: Transaction): void {
    let excess = this.dead.bytes + batch.encode().length - this.dead.capacity;
    for (const oldest of this.dead.entries()) {
      if (excess <= 0) break;
      excess -= oldest.bytes;
      this.dead.remove(transaction, oldest);
      this.countDropped("dead_letters_full", [oldest], transaction);
    }
    this.dead.force(transaction, batch, reason);
    transaction.onCommit(() =>
      this.context.log.error(
        { items: batch.count, reason },
        "A request was refused for good, and is kept as a dead letter",
      ),
    );
  }

  private countDropped(reason: string, entries: Entry[], transaction: Transaction): void {
    const { meter, id } = this.context;
    const dropped = meter.counter("agentcol_exporter_dropped_items_total", "Stored items dropped to make room.", [
      "exporter",
      "reason",
    ]);
    transaction.onCommit(() => {
      for (const { count } of entries) dropped.inc({ exporter: id, reason }, count);
    });
  }

  /** Warns once on the way up through each level. */
  private watchLevel(hasRoom: boolean): void {
    const { shelf } = this.data;
    const fraction = hasRoom ? Math.min(shelf.bytes / shelf.capacity, 0.99) : 1;
    const level = WARNING_LEVELS.find((threshold) => fraction >= threshold) ?? 0;
    if (level > this.warnedAt) {
      this.context.log.warn({ bytes: shelf.bytes, capacity: shelf.capacity }, `The queue is ${level * 100}% full`);
      this.context.events.emit("queueFilling", this.context.id, level);
    }
    this.warnedAt = level;
  }

  private halt(): void {
    this.stopped.abort();
    this.data.halt();
    this.alerts.halt();
  }
}
