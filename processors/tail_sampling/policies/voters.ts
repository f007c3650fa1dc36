import { type Context, SIGNATURES_ATTRIBUTE, StatusCode, traceStateMembers } from "agentcol";
import * as ottl from "agentcol/ottl";
import type { Measure, SpanReader, SpanTest } from "../reader.js";
import type { Summary } from "../summary.js";
import { booleanTest, numericTest, stringTest } from "./attributes.js";
import { Budget } from "./budget.js";
import type { Blocks, PolicyConfig, PolicyType } from "./config.js";
import { probabilistic } from "./probabilistic.js";
import { composite, rateLimit } from "./rates.js";
import { all, atTheEnd, FAILED, NO, not, onceTrue, type Voter, within, YES } from "./vote.js";

const SAMPLED_FLAG = 1;
/** Sums of prices are inexact: 0.7 + 0.1 is less than 0.8. */
const COST_TOLERANCE = 1 - 1e-9;

/** Builds a policy, and tells `reader` what that policy must know of each span. */
export function createVoter(config: PolicyConfig, reader: SpanReader, context: Context): Voter {
  const { clock, findings } = context;
  const create = (inner: PolicyConfig) => createVoter(inner, reader, context);
  const measured = (measure: Measure, voter: Voter) => {
    reader.measure(measure);
    return voter;
  };
  const anySpan = (test: SpanTest, invert = false) => {
    const mark = reader.watch(test);
    const matched = onceTrue((trace) => trace.has(mark));
    const voter: Voter = (trace, complete) => {
      const vote = matched(trace, complete);
      return vote === NO && trace.has(~mark) ? FAILED : vote;
    };
    return invert ? not(voter) : voter;
  };
  const spans = (trace: Summary) => trace.spans;

  const builders: { [T in PolicyType]: (block: Blocks[T]) => Voter } = {
    always_sample: () => () => YES,
    probabilistic,
    trace_flags: () => anySpan((span) => (span.flags & SAMPLED_FLAG) !== 0),
    status_code({ status_codes }) {
      const codes: number[] = status_codes.map((name) => StatusCode[name]);
      return anySpan((span) => codes.includes(span.statusCode));
    },
    string_attribute: (block) => anySpan(stringTest(block), block.invert_match),
    numeric_attribute: (block) => anySpan(numericTest(block), block.invert_match),
    boolean_attribute: (block) => anySpan(booleanTest(block), block.invert_match),
    trace_state: ({ key, values }) =>
      anySpan(({ traceState }) => {
        const value = traceState === "" ? undefined : traceStateMembers(traceState)?.get(key);
        return value !== undefined && values.includes(value);
      }),
    ottl_condition(block) {
      const testOf = (on: "span" | "spanevent") =>
        ottl.perItem(ottl.anyOf(block[on], on, block.error_mode, context), on);
      const [onSpan, onEvents] = [testOf("span"), testOf("spanevent")];
      return anySpan((span) => {
        const result = onSpan(span);
        return result === false && block.spanevent.length > 0 ? onEvents(span) : result;
      });
    },
    signature({ names }) {
      const wanted = (found: unknown) => Array.isArray(found) && found.some((name) => names?.includes(name) ?? true);
      const mark = reader.watch(
        (span) => span.hasAttribute(SIGNATURES_ATTRIBUTE) && wanted(span.attributes.get(SIGNATURES_ATTRIBUTE)),
      );
      return onceTrue((trace) => {
        // The detector may forget a trace before it is decided.
        if (!trace.has(mark) && wanted(findings.signaturesOf(trace.id))) trace.mark(mark);
        return trace.has(mark);
      });
    },
    latency: ({ threshold_ms, upper_threshold_ms }) =>
      measured(
        "time",
        within((trace) => trace.milliseconds, threshold_ms + 1, upper_threshold_ms),
      ),
    span_count: ({ min_spans, max_spans }) => measured("size", within(spans, min_spans, max_spans)),
    tokens: ({ min_tokens }) =>
      measured(
        "usage",
        within((trace) => trace.tokens, min_tokens),
      ),
    cost: ({ min_cost }) =>
      measured(
        "usage",
        within((trace) => trace.cost, min_cost * COST_TOLERANCE),
      ),
    rate_limiting: (block) => measured("size", rateLimit(spans, block.spans_per_second, block.burst_capacity, clock)),
    bytes_limiting: (block) =>
      measured(
        "size",
        rateLimit((trace) => trace.bytes, block.bytes_per_second, block.burst_capacity, clock),
      ),
    budget({ traces_per_second }) {
      const budget = new Budget(traces_per_second, clock);
      return measured(
        "source",
        atTheEnd((trace) => budget.vote(trace)),
      );
    },
    composite: (block) => measured("size", composite(block, block.composite_sub_policy.map(create), clock)),
    and: (block) => all(block.and_sub_policy.map(create)),
    drop: (block) => all(block.drop_sub_policy.map(create)),
    not: (block) => not(create(block.not_sub_policy)),
  };
  const build = <T extends PolicyType>(type: T) => builders[type](config[type] as Blocks[T]);
  return build(config.type);
}
