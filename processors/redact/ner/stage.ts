import { setTimeout as sleep } from "node:timers/promises";
import {
  type Batch,
  describeError,
  type Entry,
  type Flow,
  Meter,
  type Shelf,
  type StatefulContext,
  type StatefulProcessor,
} from "agentcol";
import type { NerConfig, RedactConfig } from "../config.js";
import type { Finder } from "../engine.js";
import { type Finders, Redactor } from "../redactor.js";
import { holdsProse } from "./passages.js";
import { Reader } from "./reader.js";

type Held = Batch<"traces"> | Batch<"logs">;

const RETRY_INTERVAL = 1000;
/** How long a shutdown lets the model work on. What is left waits in the store for the next start. */
const SHUTDOWN_GRACE = 5000;

/** A durable stage: batches wait in the store for the model, and each leaves it in the transaction that sends it on. */
export class NerStage implements StatefulProcessor {
  private readonly shelf: Shelf;
  private readonly waiting = new Set<Entry>();
  private readonly redactor: Redactor;
  /** Walks a spare copy exactly as the redactor will, to learn which texts it is going to ask about. */
  private readonly scout: Redactor;
  private reader: Reader | undefined;
  private working: Promise<void> | undefined;
  private cleanups: (() => void | Promise<void>)[] = [];

  constructor(
    config: RedactConfig,
    private readonly ner: NerConfig,
    private readonly context: StatefulContext,
  ) {
    this.shelf = context.storage.shelf("unread");
    this.redactor = new Redactor(config, context);
    const silent = { ...config, memory_mib: 0, audit: { attributes: false, log: false } };
    this.scout = new Redactor(silent, { ...context, meter: new Meter() });
  }

  async start(): Promise<void> {
    const { clock, meter, id } = this.context;
    this.reader = await Reader.open(this.ner, this.context);
    for (const entry of this.shelf.entries()) this.waiting.add(entry);
    this.cleanups = [
      clock.every(RETRY_INTERVAL, () => this.work()),
      meter.gauge(
        "agentcol_redact_ner_waiting_bytes",
        "Bytes that wait for the model.",
        { processor: id },
        () => this.shelf.bytes,
      ),
    ];
  }

  async stop(reason?: string): Promise<void> {
    const cleaned = this.cleanups.map((cleanup) => cleanup());
    if (reason !== "reload") await Promise.race([this.work(), sleep(SHUTDOWN_GRACE, undefined, { ref: false })]);
    const { reader } = this;
    this.reader = undefined;
    reader?.close();
    await Promise.all([this.working, ...cleaned]);
  }

  readonly traces = (batch: Batch<"traces">, flow: Flow) => this.hold(batch, flow).with([]);
  readonly logs = (batch: Batch<"logs">, flow: Flow) => this.hold(batch, flow).with([]);

  private hold<B extends Held>(batch: B, { pipeline, transaction }: Flow): B {
    const entry = this.shelf.add(transaction, batch, pipeline);
    transaction.onCommit(() => {
      this.waiting.add(entry);
      void this.work();
    });
    return batch;
  }

  /** Oldest first. After a refusal further on, the rest waits for the next tick. */
  private work(): Promise<void> | undefined {
    if (this.waiting.size > 0 && this.reader) this.working ??= this.drain();
    return this.working;
  }

  private async drain(): Promise<void> {
    try {
      for (const entry of this.waiting) if (!(await this.release(entry))) break;
    } catch (error) {
      this.context.log.warn({ reason: describeError(error) }, "a redacted batch waits to be sent on");
    }
    this.working = undefined;
  }

  /** False if the stage stopped meanwhile. The model did not fail then, and the batch stays for the next start. */
  private async release(entry: Entry): Promise<boolean> {
    const batch = this.shelf.read(entry) as Held | undefined;
    const finder = await this.reader?.read((finder) => batch && this.scout.redact(batch.fork(), forProse(finder)));
    if (!finder || !this.reader) return false;
    await this.context.storage.transact(async (transaction) => {
      const flow = { pipeline: entry.note as string, transaction };
      if (batch) await this.context.resume(this.redactor.redact(batch, forProse(finder)) as Held, flow);
      this.shelf.remove(transaction, entry);
    });
    return this.waiting.delete(entry);
  }
}

const forProse =
  (finder: Finder): Finders =>
  (key) =>
    holdsProse(key) ? finder : undefined;
