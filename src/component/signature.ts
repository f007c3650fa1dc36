import type { Step } from "../genai/index.js";
import type { Span, ValueMap } from "../otlp/index.js";
import type { Severity } from "./alert.js";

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
  /** Digests and flags, never text. */
  observe(step: Step, span: Span): Fact | undefined;
  /** The trace's newest facts, in the order that their steps started. */
  judge(facts: readonly Fact[]): Finding | undefined;
}

export function defineSignature<Fact>(signature: Signature<Fact>) {
  return { kind: "signature" as const, ...signature };
}
