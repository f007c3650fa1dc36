import { defineProcessor, noEffect, z } from "agentcol";

const percentage = z.number().min(0).max(100).default(0);
const mebibytes = z.number().nonnegative().default(0);
const DEFAULT_SPIKE_SHARE = 0.2;

/** Memory is bounded at the receivers with or without it. This moves the point at which they push back. */
export default defineProcessor({
  type: "memory_limiter",
  config: z
    .strictObject({
      limit_mib: mebibytes.describe("The most memory to use."),
      spike_limit_mib: mebibytes.describe("Receivers push back this far below the limit; 0 means a fifth of it."),
      limit_percentage: percentage.describe(
        "The limit as a share of the container's or machine's memory. 75 if no limit is set.",
      ),
      spike_limit_percentage: percentage.describe("The spike in the same unit."),
      check_interval: noEffect,
      min_gc_interval_when_soft_limited: noEffect,
      min_gc_interval_when_hard_limited: noEffect,
    })
    .refine(
      (keys) => !keys.limit_mib || keys.spike_limit_mib < keys.limit_mib,
      "the spike must be smaller than the limit",
    )
    .refine(
      (keys) => keys.spike_limit_percentage < (keys.limit_percentage || 75),
      "the spike must be smaller than the limit",
    ),
  memoryLimit(config, available) {
    const [limit, spike] = config.limit_mib
      ? [config.limit_mib * 2 ** 20, config.spike_limit_mib * 2 ** 20]
      : [(available * (config.limit_percentage || 75)) / 100, (available * config.spike_limit_percentage) / 100];
    return limit - (spike || limit * DEFAULT_SPIKE_SHARE);
  },
  create: () => ({}),
});
