import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import { describeError, type Meter, OverloadedError, SetupError } from "../../component/index.js";
import { type AnyBatch, Batch } from "../../otlp/index.js";
import { bufferOf, copiedParcel, type Order, type Outcome, type Report, type WorkerSetup } from "./messages.js";
import { recordIn } from "./relayed-meter.js";

const STOP_TIME = 5000;

/** One worker, as the main thread sees it. */
export class Thread {
  /** Rejects if the worker ends before it can take jobs. */
  readonly started: Promise<void>;
  /** Resolves to the reason. */
  readonly ended: Promise<string>;
  ready = false;
  private readonly worker: Worker;
  private readonly jobs = new Map<number, (outcome: Outcome) => void>();
  private nextId = 0;

  constructor(setup: WorkerSetup, log: Logger, meter: Meter) {
    this.worker = new Worker(new URL("./worker.js", import.meta.url), { workerData: setup });
    let reason = "it exited";
    this.worker.on("error", (error) => {
      reason = describeError(error);
    });
    this.ended = new Promise((resolve) =>
      this.worker.once("exit", () => {
        this.ready = false;
        for (const settle of this.jobs.values()) settle({ kind: "overloaded", message: "a worker thread died" });
        resolve(reason);
      }),
    );
    this.started = new Promise((resolve, reject) => {
      this.ended.then(() => reject(new SetupError(`a worker thread could not start: ${reason}`)));
      this.worker.on("message", (report: Report) => {
        if (report.kind === "log") return log[report.level](report.fields);
        if (report.kind === "ready") {
          this.ready = true;
          return resolve();
        }
        for (const measurement of report.measured) recordIn(meter, measurement);
        this.jobs.get(report.id)?.(report.outcome);
        this.jobs.delete(report.id);
      });
    });
  }

  /** Jobs that it has been given and has not finished. */
  get load(): number {
    return this.jobs.size;
  }

  /** `batch` stays as it is, since other branches may share its bytes. */
  async run(processors: readonly string[], batch: AnyBatch): Promise<AnyBatch> {
    const { signal } = batch;
    const job = { ...copiedParcel(batch, batch.encode()), id: this.nextId++, signal, processors };
    const outcome = await new Promise<Outcome>((resolve) => {
      this.jobs.set(job.id, resolve);
      this.worker.postMessage(job satisfies Order, [job.bytes.buffer]);
    });
    if (outcome.kind === "unchanged") return batch;
    if (outcome.kind !== "changed")
      throw new (outcome.kind === "overloaded" ? OverloadedError : Error)(outcome.message);
    return Batch.trusted(signal, bufferOf(outcome.parcel), outcome.parcel.count, outcome.parcel.metadata) as AnyBatch;
  }

  async stop(reason: "shutdown" | "reload"): Promise<void> {
    this.worker.postMessage({ stop: reason } satisfies Order);
    const deadline = setTimeout(() => this.worker.terminate(), STOP_TIME);
    await this.ended;
    clearTimeout(deadline);
  }
}
