import type { GuardrailVerdict } from "./step.js";

const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["tool_calls", "tool_call"],
  ["tool_use", "tool_call"],
  ["end_turn", "stop"],
  ["max_tokens", "length"],
]);

const BLOCKS = new Set(["content_filter", "refusal", "guardrail_intervened", "content_filtered", "safety"]);

export function normalizeFinishReason(reason: string): string {
  const word = reason.toLowerCase().replaceAll("-", "_");
  return SYNONYMS.get(word) ?? word;
}

export function blockAmong(reasons: readonly string[] | undefined): GuardrailVerdict | undefined {
  const reason = reasons?.find((candidate) => BLOCKS.has(candidate));
  return reason === undefined ? undefined : { blocked: true, reason };
}
