import { duration, z } from "agentcol";

const count = z.int().nonnegative();

function policyOf<T extends string, Block extends z.ZodType>(type: T, block: Block) {
  return z.strictObject({ name: z.string(), type: z.literal(type), ...({ [type]: block } as Record<T, Block>) });
}

const policy = z.discriminatedUnion("type", [
  z.strictObject({ name: z.string(), type: z.literal("signature") }),
  policyOf("status_code", z.strictObject({ status_codes: z.array(z.enum(["OK", "ERROR", "UNSET"])).min(1) })),
  policyOf("latency", z.strictObject({ threshold_ms: count.default(0), upper_threshold_ms: count.default(0) })),
  policyOf("span_count", z.strictObject({ min_spans: count.default(0), max_spans: count.default(0) })),
  policyOf(
    "probabilistic",
    z.strictObject({ sampling_percentage: z.number().min(0).max(100), hash_salt: z.string().default("") }),
  ),
]);
export type PolicyConfig = z.output<typeof policy>;

export const config = z.strictObject({
  decision_wait: duration.prefault("30s").describe("How long a trace with a root must be silent before it is dropped."),
  orphan_wait: duration.prefault("10m").describe("The same for a trace with no root."),
  policies: z.array(policy).min(1).describe("A trace is kept if any policy says so."),
});
export type SamplerConfig = z.output<typeof config>;
