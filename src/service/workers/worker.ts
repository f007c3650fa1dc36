/** A worker thread's entry point. It builds the plan's stateless processors, and runs batches through them. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { pino } from "pino";
import { describeError, free, OverloadedError, type Processor } from "../../component/index.js";
import { type AnyBatch, Batch } from "../../otlp/index.js";
import { type Handler, handlerOf, inSequence } from "../chain.js";
import { restorePlan, statelessFactory } from "../plan.js";
import { componentKeys } from "../surroundings.js";
import {
  bufferOf,
  copiedParcel,
  type Job,
  type Order,
  type Outcome,
  type Report,
  type WorkerSetup,
} from "./messages.js";
import { RelayedMeter } from "./relayed-meter.js";

const port = parentPort as MessagePort;
const { snapshot, secret, logLevel } = workerData as WorkerSetup;
const report = (message: Report, transfer: ArrayBuffer[] = []) => port.postMessage(message, transfer);

const meter = new RelayedMeter();
const log = pino(
  { level: logLevel, base: undefined, timestamp: false, formatters: { level: (level) => ({ level }) } },
  {
    write(line) {
      const { level, ...fields } = JSON.parse(line);
      report({ kind: "log", level, fields });
    },
  },
);

const plan = await restorePlan(snapshot);
const processors = new Map<string, Processor>();
for (const planned of plan.processors.values()) {
  const { id, config } = planned;
  const own = log.child({ component: `processors/${id}` });
  const context = { id, log: own, meter, deriveKey: componentKeys(secret), plugins: plan.plugins };
  const processor = await statelessFactory(planned)?.(config, context);
  await processor?.start?.();
  if (processor) processors.set(id, processor);
}

const sequences = new Map<string, Handler>();

function sequenceFor({ signal, processors: ids }: Job): Handler {
  const key = JSON.stringify([signal, ids]);
  const sequence =
    sequences.get(key) ??
    inSequence(ids.flatMap((id) => handlerOf(id, processors.get(id) as Processor, signal, meter) ?? []));
  sequences.set(key, sequence);
  return sequence;
}

async function run(job: Job): Promise<Outcome> {
  const input = bufferOf(job);
  try {
    const result = await sequenceFor(job)(Batch.trusted(job.signal, input, job.count, job.metadata) as AnyBatch);
    const bytes = result.encode();
    const { count, metadata } = result;
    if (bytes === input && metadata === job.metadata) return { kind: "unchanged" };
    // The processors have given the batch up, so memory of its own is ours. Small buffers lie in Node's pool.
    const exclusive = bytes.buffer !== input.buffer && bytes.byteOffset === 0 && bytes.length > Buffer.poolSize;
    const parcel = exclusive ? { bytes: bytes as Buffer<ArrayBuffer>, count, metadata } : copiedParcel(result, bytes);
    return { kind: "changed", parcel };
  } catch (error) {
    return { kind: error instanceof OverloadedError ? "overloaded" : "failed", message: describeError(error) };
  } finally {
    free(input);
  }
}

port.on("message", async (order: Order) => {
  if ("stop" in order) {
    for (const processor of processors.values()) await processor.stop?.(order.stop);
    process.exit();
  }
  const outcome = await run(order);
  const transfer = outcome.kind === "changed" ? [outcome.parcel.bytes.buffer] : [];
  report({ kind: "done", id: order.id, outcome, measured: await meter.drain() }, transfer);
});
report({ kind: "ready" });
