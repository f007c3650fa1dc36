import type { Step } from "../genai/index.js";
import type { Span, ValueMap } from "../otlp/index.js";
import type { Severity } from "./alert.js";
import type { Verdict } from "./findings.js";

/** The built-in signatures. */
export const SIGNATURE_NAMES = [
  "tool_loop",
  "rag_starvation",
  "guardrail_block",
  "prompt_injection",
  "data_leak",
  "memory_corruption",
  "error_cascade",
  "ungrounded_answer",
  "budget_exceeded",
  "runaway",
  "prompt_cache_miss",
] as const;

export interface Finding {
  readonly summary: string;
  /** Counts and names, never prompt text. */
  readonly evidence: ValueMap;
}

/** A rule over one trace. It keeps a small fact about some steps, and judges the facts together. */
export interface Signature<Fact = unknown> {
  readonly name: string;
  readonly severity: Severity;
  /** When its judgement stands: at once, once the trace has settled, or at the root or a long silence. */
  readonly waitsFor: "nothing" | "settling" | "end";
  /** What the reader of the alert should check first. */
  readonly advice?: string;
  /** What the circuit breaker tells the agent once it is raised; `continue` if left out. */
  readonly verdict?: Verdict["verdict"];
  /** Sees each GenAI span once, even if it is resent. Return digests and flags, never text. */
  observe(step: Step, span: Span): Fact | undefined;
  /** The trace's newest 64 facts, in the order that their steps started. */
  judge(facts: readonly Fact[]): Finding | undefined;
}

/**
 * @example
 * export default defineSignature({
 *   name: "cut_short",
 *   severity: "warning",
 *   waitsFor: "nothing",
 *   observe: (step) => step.finishReasons?.includes("length") || undefined,
 *   judge: ({ length }) => (length < 3 ? undefined : { summary: "Answers keep being cut.", evidence: { length } }),
 * });
 */
export function defineSignature<Fact>(signature: Signature<Fact>) {
  return { kind: "signature" as const, ...signature };
}
