import { duration, noEffect, z } from "agentcol";
import { policies } from "./policies/config.js";

const count = z.int().nonnegative();

export const config = z.strictObject({
  policies: policies.describe("A trace is kept if any policy says so and no `drop` policy matches."),
  decision_wait: duration
    .prefault("30s")
    .describe("How long a trace whose root has arrived must be silent before it counts as complete."),
  decision_wait_after_root_received: duration
    .prefault("0s")
    .describe("Replaces `decision_wait` when it is shorter and not zero."),
  orphan_wait: duration.prefault("10m").describe("How long a trace with no root must be silent."),
  max_wait: duration
    .prefault("1h")
    .describe("A trace that still grows after this long is decided early. It never shortens the other waits."),
  num_traces: z.int().positive().default(500_000).describe("How many traces may wait for a decision."),
  block_on_overflow: z
    .boolean()
    .default(false)
    .describe("When `num_traces` or the store is full, refuse senders instead of deciding the oldest traces early."),
  maximum_trace_size_bytes: count.default(0).describe("A larger trace is decided early. 0 sets no limit."),
  sample_on_first_match: z
    .boolean()
    .default(false)
    .describe("Stop at the first policy that keeps a trace, so that later ones spend no rate on it."),
  decision_cache: z
    .strictObject({
      sampled_cache_size: count.default(0).describe("Kept traces to remember; never fewer than 250,000."),
      non_sampled_cache_size: count.default(0).describe("Dropped traces to remember; never fewer than 100,000."),
    })
    .prefault({})
    .describe("How many decisions are remembered for late spans."),
  decide_on_shutdown: z
    .boolean()
    .default(false)
    .describe("Decide every waiting trace at shutdown even with a store on disk. Set it if the disk will not be back."),
  drop_pending_traces_on_shutdown: z
    .boolean()
    .default(false)
    .describe("Decide nothing at shutdown. Waiting traces are then lost unless the store is on disk."),
  sampling_strategy: noEffect,
  expected_new_traces_per_sec: noEffect,
  num_shards: noEffect,
  tail_storage: noEffect,
});
export type SamplerConfig = z.output<typeof config>;
