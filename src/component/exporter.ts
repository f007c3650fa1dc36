import { z } from "zod";
import { duration } from "../../config/index.js";
import type { AnyBatch } from "../otlp/index.js";
import type { Context, Lifecycle } from "./context.js";
import type { Batching, Definition } from "./definitions.js";

/** An exporter only sends. Its queue, cutting, retries, dead letters and metrics come from the service. */
export interface Exporter extends Lifecycle {
  /**
   * Sends one request, and gives up when `abort` fires. Throw `ExportError` to say what should
   * happen next. It is called concurrently, and must not edit the batch.
   */
  send(batch: AnyBatch, abort: AbortSignal): Promise<Receipt | undefined>;
  /** Adapts a batch to the backend before it is queued, after the exporter's own processors. */
  prepare?(batch: AnyBatch): AnyBatch;
  /** What the backend or the protocol needs of a request. */
  readonly batching?: Batching;
  /** A limit on concurrent requests, below `num_consumers`. */
  readonly maxConcurrency?: number;
}

export interface Receipt {
  /** Items that the backend took the request with but rejected. They are counted, and never resent. */
  readonly rejected: number;
}

const count = z.int().nonnegative();

const retry = z.strictObject({
  enabled: z.boolean().default(true).describe("When false, a request that fails becomes a dead letter at once."),
  initial_interval: duration.prefault("1s").describe("The wait after the first failure."),
  multiplier: z.number().min(1).default(1.5).describe("How the wait grows."),
  randomization_factor: z.number().min(0).max(1).default(0.5).describe("The jitter, as a share of the wait."),
  max_interval: duration.prefault("30s").describe("The longest wait."),
  max_elapsed_time: duration
    .prefault("0")
    .describe("After this long a request becomes a dead letter; 0 retries without end."),
});

const queue = z.strictObject({
  num_consumers: z.int().positive().default(10).describe("Requests in flight at once."),
  on_full: z
    .enum(["refuse", "drop_oldest"])
    .default("refuse")
    .describe("Whether a full queue refuses senders or drops."),
  batch: z
    .strictObject({
      flush_timeout: duration.prefault("200ms").describe("How long to wait for `min_size`."),
      sizer: z.enum(["items", "bytes"]).default("items").describe("The unit of the two sizes."),
      min_size: count.default(8192).describe("Send as soon as this much is waiting."),
      max_size: count.default(0).describe("The largest request; 0 leaves it to the exporter."),
    })
    .optional()
    .describe("How queued data is cut into requests."),
});

/** The keys that every exporter has. */
export const exporterSettings = z.strictObject({
  timeout: duration.prefault("30s").describe("The time limit for one request; 0 for none."),
  retry_on_failure: retry.prefault({}),
  sending_queue: queue.prefault({}),
  processors: z.array(z.string()).default([]).describe("Stateless processors to run for this destination alone."),
});
export type ExporterSettings = z.output<typeof exporterSettings>;

export type ExporterDefinition<Schema extends z.ZodType = z.ZodType> = Definition<Schema, Context, Exporter>;

/**
 * @example
 * export default defineExporter({
 *   type: "count",
 *   config: z.strictObject({}),
 *   create: (_, { log }) => ({ send: async (batch) => void log.info({ items: batch.count }, "sent") }),
 * });
 */
export function defineExporter<Schema extends z.ZodObject>(definition: ExporterDefinition<Schema>) {
  const own = definition.config.shape;
  const common = Object.entries(exporterSettings.shape).filter(([key]) => !(key in own));
  const config = (definition.config as z.ZodObject).safeExtend(Object.fromEntries(common));
  return { kind: "exporter" as const, ...(definition as ExporterDefinition), config };
}
