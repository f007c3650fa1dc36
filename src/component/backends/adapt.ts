/** Where a backend reads its vocabulary with gaps, the keys that fill them. Each runs on a translated span. */
import { isModelCall, type Step, type StepKind, textOf } from "../../genai/index.js";
import type { Span, Value } from "../../otlp/index.js";

function fill({ attributes }: Span, values: Record<string, Value | undefined>): void {
  for (const [key, value] of Object.entries(values))
    if (value !== undefined && value !== "" && !attributes.has(key)) attributes.append(key, value);
}

/** The list of traces shows the root's input and output values, which a bare model call lacks. */
export function adaptForPhoenix(span: Span, step: Step): void {
  if (!span.isRoot || step.kind !== "llm") return;
  const question = step.latestInput?.filter(({ role }) => role === "user");
  fill(span, { "input.value": textOf(question), "output.value": textOf(step.output) });
}

/** The kinds that Langfuse does not take from the GenAI operation. */
const LANGFUSE_TYPES: { readonly [K in StepKind]?: string } = {
  workflow: "chain",
  task: "span",
  retriever: "retriever",
  guardrail: "guardrail",
  evaluator: "evaluator",
};

export function adaptForLangfuse(span: Span, step: Step): void {
  const { attributes } = span;
  const type = LANGFUSE_TYPES[step.kind];
  const needsContent = type !== undefined && step.kind !== "workflow";
  fill(span, {
    "langfuse.observation.type": type,
    "langfuse.observation.input": needsContent ? step.inputValue : undefined,
    "langfuse.observation.output": needsContent
      ? (step.outputValue ?? attributes.get("gen_ai.retrieval.documents"))
      : undefined,
  });
  // It takes any key under `gen_ai.prompt` for the input, and then ignores the messages.
  for (const key of attributes.keys.filter((name) => /^gen_ai\.prompt\.\D/.test(name))) {
    fill(span, { [key.replace("gen_ai", "langfuse.observation")]: attributes.getExact(key) });
    attributes.delete(key);
  }
}

const LANGSMITH_RUN_TYPES: { readonly [K in StepKind]?: string } = {
  llm: "llm",
  embedding: "embedding",
  tool: "tool",
  retriever: "retriever",
};

export function adaptForLangSmith(span: Span, step: Step): void {
  fill(span, {
    "langsmith.span.kind": LANGSMITH_RUN_TYPES[step.kind],
    "gen_ai.system": step.provider,
    "langsmith.metadata.session_id": step.session,
  });
}

/** Datadog maps these counts only from OpenInference. */
export function adaptForDatadog(span: Span, step: Step): void {
  const usage = isModelCall(step) ? step.usage : undefined;
  fill(span, {
    "llm.token_count.prompt_details.cache_read": usage?.cacheRead,
    "llm.token_count.prompt_details.cache_write": usage?.cacheWrite,
    "llm.token_count.completion_details.reasoning": usage?.reasoning,
  });
}

/** The Agent Timeline shows only spans that name their agent. */
export function adaptForHoneycomb(span: Span, step: Step): void {
  fill(span, { "gen_ai.agent.name": step.agent });
}
