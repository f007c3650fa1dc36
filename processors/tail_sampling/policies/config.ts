import { noEffect, z } from "agentcol";
import * as ottl from "agentcol/ottl";

const count = z.int().nonnegative();
/** Collector configs write "no limit" as the greatest 64-bit integer, which is past `z.int()`. */
const int64 = z.number().refine(Number.isInteger, "expected a whole number");
const key = z.string().min(1).describe("The attribute, on a span or on its resource.");
const invert_match = z.boolean().default(false).describe("Keep the traces in which nothing matches.");
const burst_capacity = count.default(0).describe("The most that may pass at once; twice the rate if 0.");

const stringAttribute = z
  .strictObject({
    key,
    values: z.array(z.string()).default([]).describe("The values that match."),
    enabled_regex_matching: z.boolean().default(false).describe("Read the values as RE2 patterns."),
    cache_max_size: noEffect,
    invert_match,
  })
  .superRefine(({ values, enabled_regex_matching }, context) => {
    const issues = enabled_regex_matching ? z.array(ottl.regex).safeParse(values).error?.issues : [];
    for (const { path, message } of issues ?? [])
      context.addIssue({ code: "custom", path: ["values", ...path], message });
  });

/** The policies that hold no others, each under the name of its type. */
const simpleBlocks = {
  always_sample: z.strictObject({}).describe("Keeps every trace."),
  trace_flags: z.strictObject({}).describe("Keeps traces in which a span has the sampled flag."),
  status_code: z
    .strictObject({
      status_codes: z
        .array(z.enum(["OK", "ERROR", "UNSET"]))
        .min(1)
        .describe("The codes that match."),
    })
    .describe("Keeps traces in which a span has one of these status codes."),
  latency: z
    .strictObject({
      threshold_ms: count.default(0).describe("The trace must last longer than this."),
      upper_threshold_ms: count.default(0).describe("It must last no longer than this. 0 sets no limit."),
    })
    .describe("Keeps traces by the time from their first start to their last end."),
  span_count: z
    .strictObject({
      min_spans: count.default(0).describe("The fewest spans."),
      max_spans: count.default(0).describe("The most spans. 0 sets no limit."),
    })
    .describe("Keeps traces by their number of spans."),
  string_attribute: stringAttribute.describe("Keeps traces by a string attribute."),
  numeric_attribute: z
    .strictObject({
      key,
      min_value: int64.default(0).describe("The least value that matches. 0 sets no limit."),
      max_value: int64.default(0).describe("The greatest value that matches. 0 sets no limit."),
      invert_match,
    })
    .refine((block) => block.min_value !== 0 || block.max_value !== 0, "set min_value or max_value, other than to 0")
    .describe("Keeps traces by an integer attribute."),
  boolean_attribute: z
    .strictObject({ key, value: z.boolean().default(false).describe("The value that matches."), invert_match })
    .describe("Keeps traces by a boolean attribute."),
  trace_state: z
    .strictObject({
      key: z.string().describe("The member of `tracestate`."),
      values: z.array(z.string()).default([]).describe("The values that match."),
    })
    .describe("Keeps traces by their W3C `tracestate`."),
  ottl_condition: z
    .strictObject({
      span: ottl.conditions("span").default([]).describe("Conditions on a span."),
      spanevent: ottl.conditions("spanevent").default([]).describe("Conditions on a span event."),
      error_mode: ottl.errorMode
        .default("silent")
        .describe("With `propagate`, a condition that fails voids this policy's vote; otherwise it is false."),
    })
    .refine(({ span, spanevent }) => span.length + spanevent.length > 0, "give a span or spanevent condition")
    .describe("Keeps traces in which a span or event meets any of the conditions."),
  probabilistic: z
    .strictObject({
      sampling_percentage: z.number().nonnegative().default(0).describe("The share of traces to keep."),
      hash_salt: z.string().default("").describe("Samplers with the same salt pick the same traces."),
    })
    .describe("Keeps traces by a hash of their id."),
  rate_limiting: z
    .strictObject({ spans_per_second: count.describe("The steady rate."), burst_capacity })
    .describe("Keeps complete traces up to a rate of spans."),
  bytes_limiting: z
    .strictObject({ bytes_per_second: count.describe("The steady rate."), burst_capacity })
    .describe("Keeps complete traces up to a rate of bytes."),
  signature: z
    .strictObject({ names: z.array(z.string()).min(1).optional().describe("The signatures; all if left out.") })
    .describe("Keeps traces in which `detect` found a failure."),
  cost: z
    .strictObject({ min_cost: z.number().positive().describe("The least total, in US dollars.") })
    .describe("Keeps traces by the cost of their model calls."),
  tokens: z
    .strictObject({ min_tokens: z.int().positive().describe("The least total of input and output tokens.") })
    .describe("Keeps traces by the tokens of their model calls."),
  budget: z
    .strictObject({ traces_per_second: z.number().positive().describe("About how many traces to keep.") })
    .describe("Shares a rate of traces evenly among services and agents, so that rare ones are kept in full."),
};

/** The settings of each type of policy. */
export type Blocks = { [T in keyof typeof simpleBlocks]: z.output<(typeof simpleBlocks)[T]> } & {
  and: { and_sub_policy: PolicyConfig[] };
  not: { not_sub_policy: PolicyConfig };
  drop: { drop_sub_policy: PolicyConfig[] };
  composite: {
    max_total_spans_per_second: number;
    composite_sub_policy: PolicyConfig[];
    rate_allocation: { policy: string; percent: number }[];
  };
};
export type PolicyType = keyof Blocks;
export interface PolicyConfig extends Partial<Blocks> {
  name: string;
  type: PolicyType;
}

const subPolicy: z.ZodType<PolicyConfig> = z.lazy(() =>
  policy.refine(({ type }) => type !== "drop", { path: ["type"], error: "a drop policy cannot stand inside another" }),
);
const subPolicies = z.array(subPolicy).min(1);

const blocks = z.strictObject({
  ...simpleBlocks,
  and: z
    .strictObject({ and_sub_policy: subPolicies.describe("The policies that must agree.") })
    .describe("Keeps traces that all of its policies keep."),
  not: z
    .strictObject({ not_sub_policy: subPolicy.describe("The policy to reverse.") })
    .describe("Keeps traces that its policy does not keep."),
  drop: z
    .strictObject({ drop_sub_policy: subPolicies.describe("The policies that must agree.") })
    .describe("Drops traces that all of its policies match, whatever other policies say."),
  composite: z
    .strictObject({
      max_total_spans_per_second: count.describe("The rate to share out."),
      composite_sub_policy: subPolicies.describe("A trace is charged to the first of these that matches it."),
      policy_order: noEffect,
      rate_allocation: z
        .array(
          z.strictObject({
            policy: z.string().describe("The name of a sub-policy."),
            percent: count.default(0).describe("Its share of the rate."),
          }),
        )
        .default([])
        .describe("A sub-policy that is left out gets an even share."),
    })
    .describe("Shares a rate of spans among its policies."),
});

const policy = z
  .strictObject({
    name: z.string().default("").describe("Kept traces and metrics carry this name."),
    type: blocks.keyof().describe("The policy's settings stand under a key of this name."),
    ...blocks.partial().shape,
  })
  .transform((config, context): PolicyConfig => {
    const { type } = config;
    const block = config[type] ?? blocks.shape[type].safeParse({}).data;
    if (!block) context.addIssue({ code: "custom", path: [type], message: `missing; it holds the policy's settings` });
    return { name: config.name, type, [type]: block };
  });

export const policies = z
  .array(policy)
  .min(1)
  .superRefine((list, context) => {
    list.forEach(({ name }, index) => {
      if (name !== "" && list.findIndex((other) => other.name === name) === index) return;
      context.addIssue({ code: "custom", path: [index, "name"], message: "each policy needs a name of its own" });
    });
  });
