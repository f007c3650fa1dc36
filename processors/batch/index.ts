import { defineProcessor, duration, z } from "agentcol";

/** Holds no data, which a crash would lose: it only tells the queues after it how to cut requests. */
export default defineProcessor({
  type: "batch",
  config: z.strictObject({
    timeout: duration.prefault("200ms").describe("How long a queue waits for `send_batch_size`."),
    send_batch_size: z.int().nonnegative().default(8192).describe("Send as soon as this many items are waiting."),
    send_batch_max_size: z.int().nonnegative().default(0).describe("The most items in a request; 0 sets no limit."),
    metadata_keys: z
      .array(z.string())
      .default([])
      .describe("Request headers that must match for data to share a request."),
  }),
  batching: (config) => ({
    wait: config.timeout,
    minItems: config.send_batch_size,
    maxItems: config.send_batch_max_size || undefined,
    metadataKeys: config.metadata_keys,
  }),
  create: () => ({}),
});
