import { z } from "agentcol";

export const config = z.strictObject({
  sampling_percentage: z.number().nonnegative().default(0).describe("The share of traces to keep."),
  mode: z
    .enum(["hash_seed", "proportional", "equalizing"])
    .default("hash_seed")
    .describe(
      "`hash_seed` hashes the trace id. `proportional` multiplies the probability that an item arrives with, and `equalizing` lowers it to this one.",
    ),
  hash_seed: z.uint32().default(0).describe("Samplers with the same seed pick the same traces."),
  sampling_precision: z.int().min(1).max(14).default(4).describe("The hex digits of the recorded threshold."),
  fail_closed: z.boolean().default(true).describe("Drop items whose randomness is missing, malformed or inconsistent."),
  attribute_source: z
    .enum(["traceID", "record"])
    .default("traceID")
    .describe("With `record`, log records are hashed by `from_attribute` even if they have a trace id."),
  from_attribute: z.string().default("").describe("The attribute to hash for a log record with no trace id."),
  sampling_priority: z.string().default("").describe("A log record's attribute that holds its own percentage."),
});
export type Config = z.output<typeof config>;
