import { type AnyBatch, Batch, probabilityOf, type Span, TraceState, thresholdOf } from "agentcol";
import type { Decision } from "./decision.js";

/** The scope attribute in which the Collector records the policy. */
const POLICY_ATTRIBUTE = "tailsampling.policy";
const PARTIAL_ATTRIBUTE = "agentcol.partial";

/** Writes on kept spans why they were kept. No other batch that goes on may share this one's scopes. */
export function stamp(batch: AnyBatch, { policy, probability, partial }: Decision): AnyBatch {
  if (batch.signal !== "traces") return batch;
  for (const scope of batch.scopes) scope.attributes.set(POLICY_ATTRIBUTE, policy);
  if (partial) for (const span of batch) span.attributes.set(PARTIAL_ATTRIBUTE, true);
  if (probability < 1) recordThreshold(batch.items, probability);
  return batch;
}

/** Joins batches of one signal and one sender. There must be at least one. */
export function join(batches: readonly AnyBatch[]): AnyBatch {
  return Batch.concat(batches as readonly Batch[] as [Batch, ...Batch[]]) as AnyBatch;
}

/** Our hash is independent of an earlier sampler's randomness, so the two probabilities multiply. */
function recordThreshold(spans: readonly Span[], probability: number): void {
  let before: string | undefined;
  let after = "";
  for (const span of spans) {
    const { traceState } = span;
    if (traceState !== before) {
      const state = TraceState.parse(traceState);
      if (state) state.threshold = thresholdOf(Math.max(2 ** -56, probabilityOf(state.threshold ?? 0n) * probability));
      before = traceState;
      after = state?.toString() ?? traceState;
    }
    span.traceState = after;
  }
}
