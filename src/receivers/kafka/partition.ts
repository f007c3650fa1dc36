import { setTimeout as sleep } from "node:timers/promises";
import { describeError, ITEM_NAMES, type ReceiverContext } from "../../component/index.js";
import {
  type DecodedBatch,
  decodeBatch,
  type Fetched,
  type Node,
  type StoredBatch,
  type StoredRecord,
  splitBatches,
  type TopicPartition,
} from "../../component/kafka/index.js";
import { type AnyBatch, Batch, fromJson, MalformedError, TooLargeError } from "../../otlp/index.js";
import type { Config, Format } from "./config.js";
import { Progress } from "./progress.js";

/** Records are joined into requests of about this size, since a trace's record is often small. */
const REQUEST_BYTES = 1 << 20;

/** A partition that this replica owns. It takes what was fetched through the pipeline, in order. */
export class Partition implements TopicPartition {
  readonly topic: string;
  readonly partition: number;
  leader: Node | undefined;
  /** The next offset to fetch, once it is known. */
  position: number | undefined;
  /** Set when the position has left the log, so that reading goes on from the log's start. */
  outOfRange = false;
  /** The offset after the last record in the log. */
  end = 0;
  committed = -1;
  progress = new Progress(-1);
  private work = Promise.resolve();
  private readonly revoked = new AbortController();
  private readonly labels: { receiver: string; topic: string; partition: string };
  private removeGauges: (() => void)[] = [];

  constructor(
    { topic, partition }: TopicPartition,
    private readonly format: Format,
    private readonly config: Config,
    private readonly context: ReceiverContext,
  ) {
    this.topic = topic;
    this.partition = partition;
    this.labels = { receiver: context.id, topic, partition: String(partition) };
  }

  get active(): boolean {
    return !this.revoked.signal.aborted;
  }

  startAt(offset: number): void {
    if (!this.active) return;
    this.position = offset;
    this.outOfRange = false;
    this.progress = new Progress(offset);
    if (this.removeGauges.length > 0) return;
    const gauge = (name: string, help: string, read: () => number) =>
      this.context.meter.gauge(`otelcol_kafka_receiver_${name}`, help, this.labels, read);
    this.removeGauges = [
      gauge("offset_lag", "Records that are not safe here yet.", () => Math.max(0, this.end - this.progress.offset)),
      gauge("current_offset", "The first offset that is not safe here yet.", () => this.progress.offset),
    ];
  }

  /** Moves the position at once, so that the next fetch can start, and resolves when the records are stored. It keeps nothing of `bytes`. */
  accept({ bytes, highWatermark }: Fetched, from: number): Promise<void> {
    this.end = highWatermark;
    const batches = splitBatches(bytes).filter(({ nextOffset }) => nextOffset > from);
    const last = batches.at(-1);
    if (!last || this.position !== from) return Promise.resolve();
    this.position = last.nextOffset;
    const { progress } = this;
    this.work = this.work.then(() => this.process(batches, from, progress));
    return this.work;
  }

  /** Stops reading, and resolves when the request under way has ended. */
  revoke(): Promise<void> {
    this.revoked.abort();
    for (const remove of this.removeGauges) remove();
    return this.work;
  }

  private async process(batches: readonly StoredBatch[], from: number, progress: Progress): Promise<void> {
    const open: DecodedBatch[] = [];
    const requests: Batch[] = [];
    let bytes = 0;
    for (const batch of batches) {
      if (!this.active) return;
      const decoded = await decodeBatch(batch, this.config.max_decompress_batch_bytes).catch((error) =>
        this.setAside(batch.bytes, batch.baseOffset, error),
      );
      if (decoded) open.push(decoded);
      for (const request of await this.requestsIn(decoded?.records.filter(({ offset }) => offset >= from) ?? [])) {
        requests.push(request);
        bytes += request.encode().length;
      }
      if (bytes < REQUEST_BYTES && batch !== batches.at(-1)) continue;
      const count = requests.reduce((sum, request) => sum + request.count, 0);
      // Always a copy, so that what was fetched or inflated can be freed.
      const joined = Buffer.concat(requests.splice(0).map((request) => request.encode()));
      for (const { release } of open.splice(0)) release();
      bytes = 0;
      const onSafe = progress.track(batch.nextOffset);
      await this.persist(() =>
        this.context.consume(Batch.trusted(this.format.signal, joined, count) as AnyBatch, "kafka", onSafe),
      );
    }
  }

  private async requestsIn(records: readonly StoredRecord[]): Promise<Batch[]> {
    const requests: Batch[] = [];
    for (const record of records) {
      try {
        requests.push(this.decode(record));
      } catch (error) {
        await this.setAside(record.value, record.offset, error);
      }
    }
    this.count("records", "Records that were fetched.", records.length);
    return requests;
  }

  private decode({ value, headers }: StoredRecord): Batch {
    const { signal, json } = this.format;
    const request = Batch.decode(signal, json && value.length > 0 ? fromJson(signal, value) : value);
    const { extract_headers, headers: wanted } = this.config.header_extraction;
    if (!extract_headers) return request;
    for (const [name, text] of headers.filter(([name]) => wanted.includes(name)))
      for (const { attributes } of request.resources) attributes.set(`kafka.header.${name}`, text.toString());
    return request.fork();
  }

  /** What cannot be read becomes a dead letter: a record alone, or its whole batch if that is damaged. */
  private async setAside(bytes: Buffer, offset: number, error: unknown): Promise<undefined> {
    const known = error instanceof MalformedError || error instanceof TooLargeError;
    const cause = known ? describeError(error) : "it could not be decoded";
    const reason = `${this.topic} partition ${this.partition} offset ${offset}: ${cause}`;
    await this.persist(() => this.context.storage.setAside(this.format.signal, Buffer.from(bytes), reason));
    this.context.log.warn({ reason }, "A record cannot be read, so it is kept as a dead letter");
    this.count(`unmarshal_failed_${ITEM_NAMES[this.format.signal]}`, "Records that became dead letters.", 1);
  }

  /** Tries until the store takes it or the partition is revoked. Meanwhile nothing more is fetched. */
  private async persist(attempt: () => Promise<void>): Promise<void> {
    const { initial_interval, multiplier, max_interval } = this.config.error_backoff;
    for (let delay = initial_interval; this.active; delay = Math.min(delay * multiplier, max_interval)) {
      try {
        return await attempt();
      } catch (error) {
        if (delay === initial_interval)
          this.context.log.debug({ ...this.labels, error: describeError(error) }, "A partition is paused");
        await sleep(delay, undefined, { signal: this.revoked.signal }).catch(() => {});
      }
    }
  }

  private count(name: string, help: string, amount: number): void {
    this.context.meter
      .counter(`otelcol_kafka_receiver_${name}_total`, help, ["receiver", "topic", "partition"])
      .inc(this.labels, amount);
  }
}
