import { Double, type Span } from "../otlp/index.js";
import { NAMES } from "./names.js";
import { stepOf } from "./reading.js";

/** Sets what `Step.cost` reads, in the span's own vocabulary and over any cost that it has. */
export function setCost(span: Span, dollars: number): void {
  const { attributes } = span;
  const vocabulary = stepOf(span)?.dialects.includes("openinference") ? "openinference" : "gen_ai";
  const usual = NAMES.cost[vocabulary]?.[0];
  for (const key of COST_KEYS) if (key === usual || attributes.has(key)) attributes.set(key, new Double(dollars));
}

const COST_KEYS = new Set(Object.values(NAMES.cost).flat());
