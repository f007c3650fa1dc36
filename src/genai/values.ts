/** The words that vocabularies use for the same kind, provider, role and finish reason. */
import type { Activity, StepKind } from "./step.js";

/** Each kind's usual GenAI operation. The conventions leave room for those that they do not define. */
export const USUAL_OPERATION: { readonly [K in StepKind]?: string } = {
  llm: "chat",
  embedding: "embeddings",
  agent: "invoke_agent",
  tool: "execute_tool",
  workflow: "invoke_workflow",
  task: "execute_task",
  retriever: "retrieval",
  reranker: "rerank",
  guardrail: "guardrail.run",
  evaluator: "evaluate",
  plan: "plan",
};

/** The kind that a vocabulary with no word for this one gives it. */
export const NEAREST_KIND: { readonly [K in StepKind]?: StepKind } = {
  plan: "agent",
  task: "workflow",
  memory: "workflow",
};

/** Whether a dialect's word for a step is only a vaguer form of another's. Traceloop calls anything a task. */
export function isVaguer(word: Activity, than: Activity): boolean {
  return !word.operation && than.kind !== "other" && (word.kind === "task" || word.kind === NEAREST_KIND[than.kind]);
}

/** Reads words as kinds. A word in the object form is also the step's operation. */
export function activities(words: Record<string, StepKind | Activity>): ReadonlyMap<string, Activity> {
  return new Map(Object.entries(words).map(([word, kind]) => [word, typeof kind === "string" ? { kind } : kind]));
}

const particular = (kind: StepKind, ...words: string[]) =>
  Object.fromEntries(words.map((operation) => [operation, { kind, operation }]));

export const OPERATIONS = activities({
  ...Object.fromEntries(Object.entries(USUAL_OPERATION).map(([kind, word]) => [word, kind as StepKind])),
  ...particular("llm", "text_completion", "generate_content"),
  ...particular("agent", "create_agent"),
  ...particular("task", "agent_step"),
  ...particular("memory", "search_memory", "create_memory", "update_memory", "upsert_memory", "delete_memory"),
  ...particular("memory", "create_memory_store", "delete_memory_store"),
  completion: { kind: "llm", operation: "text_completion" },
  embedding: "embedding",
  agent: "agent",
  tool: "tool",
  workflow: "workflow",
  chain: "workflow",
  task: "task",
  retrieve: "retriever",
  vector_db_retrieve: "retriever",
  guard: "guardrail",
  guardrail: "guardrail",
});

/** The GenAI name; OpenInference's `llm.provider` and `llm.system`; other spellings. */
const PROVIDERS: readonly [name: string, host: string, family: string | undefined, ...aliases: string[]][] = [
  ["openai", "openai", "openai"],
  ["anthropic", "anthropic", "anthropic"],
  ["cohere", "cohere", "cohere"],
  ["azure.ai.openai", "azure", "openai", "az.ai.openai", "azure_openai", "azure-openai"],
  [
    "gcp.vertex_ai",
    "google",
    "vertexai",
    "vertex_ai",
    "vertexai",
    "google.vertex",
    "vertex.anthropic",
    "google_vertexai",
    "google-vertex",
  ],
  ["gcp.gemini", "google", undefined, "gemini", "google_genai", "google-gla"],
  ["gcp.gen_ai", "google", undefined],
  ["aws.bedrock", "aws", undefined, "bedrock", "amazon-bedrock", "amazon_bedrock", "aws_bedrock"],
  ["mistral_ai", "mistralai", "mistralai", "mistral"],
  ["x_ai", "xai", undefined],
];

const PROVIDER_NAMES = new Map([
  ...PROVIDERS.map(([name, host]) => [host, name] as const),
  ...PROVIDERS.flatMap(([name, , , ...aliases]) => aliases.map((alias) => [alias, name] as const)),
  ["google", "gcp.gemini"],
]);
const OPENINFERENCE_PROVIDERS = new Map(PROVIDERS.map(([name, host, family]) => [name, { host, family }]));

/** The AI SDK names a provider with its API: `openai.chat`. */
const API_SUFFIX = /\.(chat|responses|messages|completion|embedding|generative-ai)$/;

export function normalizeProvider(provider: string): string {
  const word = provider.toLowerCase().replace(API_SUFFIX, "");
  return PROVIDER_NAMES.get(word) ?? word;
}

export function openInferenceProvider(provider: string): { readonly host: string; readonly family?: string } {
  return OPENINFERENCE_PROVIDERS.get(provider) ?? { host: provider };
}

const FINISH_REASONS: ReadonlyMap<string, string> = new Map([
  ["tool_calls", "tool_call"],
  ["tool_use", "tool_call"],
  ["function_call", "tool_call"],
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["complete", "stop"],
  ["completed", "stop"],
  ["max_tokens", "length"],
  ["max_output_tokens", "length"],
]);

export function normalizeFinishReason(reason: string): string {
  const word = reason.includes("-") ? reason.toLowerCase().replaceAll("-", "_") : reason.toLowerCase();
  return FINISH_REASONS.get(word) ?? word;
}

const ROLES: ReadonlyMap<string, string> = new Map([
  ["human", "user"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["function", "tool"],
]);

export function normalizeRole(role: string): string {
  return ROLES.get(role) ?? role;
}
