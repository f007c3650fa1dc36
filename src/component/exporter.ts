import { z } from "zod";
import { duration } from "../../config/index.js";
import type { AnyBatch } from "../otlp/index.js";
import type { Context, Lifecycle } from "./context.js";
import type { Batching, Definition, Reference } from "./definitions.js";

/** An exporter only sends. Its queue, cutting, retries, dead letters and metrics come from the service. */
export interface Exporter extends Lifecycle {
  /**
   * Sends one request, and gives up when `abort` fires. Throw `ExportError` to say what should
   * happen next. It is called concurrently, and must not edit the batch, which has only the
   * metadata that `batching.metadataKeys` names. `shard` is set if the exporter has `shards`.
   */
  send(batch: AnyBatch, abort: AbortSignal, shard?: string): Promise<Receipt | undefined>;
  /** Adapts a batch to the backend before it is queued, after the exporter's own processors. */
  prepare?(batch: AnyBatch): AnyBatch;
  /** What the backend or the protocol needs of a request. */
  readonly batching?: Batching;
  /** A limit on concurrent requests, below `num_consumers`. */
  readonly maxConcurrency?: number;
  readonly shards?: Shards;
  /** Takes the place of the common keys, for an exporter whose config has them elsewhere too. */
  readonly settings?: Partial<ExporterSettings>;
}

/** Backends that divide an exporter's data. Each gets a queue, and what waits for one that has left is divided anew. */
export interface Shards {
  names(): readonly string[];
  /** Called only while there are names. */
  split(batch: AnyBatch): Iterable<[shard: string, batch: AnyBatch]>;
  /** The listener is to be called whenever the names have changed. */
  watch(listener: () => void): void;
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
  enabled: z
    .boolean()
    .default(true)
    .describe("Data always passes through the store; false acts as `wait_for_result: true`."),
  wait_for_result: z
    .boolean()
    .default(false)
    .describe("Answer a sender only after the attempt to deliver its data, and refuse while the backend is failing."),
  queue_size: z.int().positive().optional().describe("A limit besides the queue's part of `service.storage`."),
  sizer: z.enum(["requests", "items", "bytes"]).default("requests").describe("The unit of `queue_size`."),
  block_on_overflow: z
    .boolean()
    .default(false)
    .describe("Let a sender wait for room, for up to `timeout`, before it is refused."),
  storage: z
    .string()
    .regex(/^file_storage(\/|$)/, "only a file_storage extension can be named; queues are kept in service.storage")
    .optional()
    .describe("A `file_storage` extension. Queues are stored with or without it."),
  num_consumers: z.int().positive().default(10).describe("Requests in flight at once."),
  on_full: z
    .enum(["refuse", "drop_oldest"])
    .default("refuse")
    .describe("Whether a full queue refuses senders or drops."),
  batch: z
    .strictObject({
      flush_timeout: duration.prefault("200ms").describe("How long to wait for `min_size`."),
      sizer: z.enum(["items", "bytes"]).default("items").describe("The unit of the two sizes."),
      min_size: count.optional().describe("Send as soon as this much is waiting; 8192 if left out."),
      max_size: count.default(0).describe("The largest request; 0 leaves it to the exporter."),
      partition: z
        .strictObject({
          metadata_keys: z.array(z.string()).default([]).describe("Request headers that must match within a request."),
        })
        .prefault({})
        .describe("What is never joined."),
    })
    .refine(({ min_size, max_size }) => max_size === 0 || min_size === undefined || min_size <= max_size, {
      path: ["max_size"],
      error: "must not be below min_size",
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

/** The extension that `sending_queue.storage` names, with `path` leading to `sending_queue`. */
export function storageReferences({ sending_queue }: Partial<ExporterSettings>, ...path: string[]): Reference[] {
  const id = sending_queue?.storage;
  return id ? [{ section: "extensions", id, path: [...path, "sending_queue", "storage"] }] : [];
}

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
  const references = (parsed: unknown) => [
    ...storageReferences(parsed as ExporterSettings),
    ...(definition.references?.(parsed as z.output<Schema>) ?? []),
  ];
  return { kind: "exporter" as const, ...(definition as ExporterDefinition), config, references };
}
