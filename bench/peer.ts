/** The Go Collector's nearest equivalents of our processors. */

/**
 * Twelve of the kinds that `redact` finds by default, without checksums. Go runs them faster one by
 * one than as a union, since it can then skip ahead to a literal prefix.
 */
const PATTERNS = [
  String.raw`[\w.%+-]+@[\w.-]+\.[A-Za-z]{2,}`,
  String.raw`\+\d(?:[ ().-]{0,2}\d){7,14}|\(\d{3}\) ?\d{3}[ .-]\d{4}`,
  String.raw`\b[2-6]\d{3}(?:[ -]?\d){9,15}\b`,
  String.raw`\b[A-Z]{2}\d{2}(?: ?[A-Z\d]){11,30}\b`,
  String.raw`\b\d{3}-\d{2}-\d{4}\b`,
  String.raw`\b\d{3}-\d{3}-\d{3}[ -]\d{2}\b`,
  String.raw`\b(?:\d{1,3}\.){3}\d{1,3}\b`,
  String.raw`\b(?:[\da-fA-F]{2}:){5}[\da-fA-F]{2}\b`,
  String.raw`sk-[\w-]{20,}`,
  String.raw`AKIA[A-Z\d]{16}`,
  String.raw`eyJ[\w-]+\.[\w-]+\.[\w-]+`,
  String.raw`Bearer [\w.~+/-]{16,}`,
];

export const redaction = { redaction: { allow_all_keys: true, blocked_values: PATTERNS, summary: "silent" } };

/** Each row names one value in GenAI, OpenInference and Traceloop. */
const NAMES = [
  ["gen_ai.provider.name", "llm.system", "gen_ai.system"],
  ["gen_ai.response.model", "llm.model_name", "gen_ai.response.model"],
  ["gen_ai.usage.input_tokens", "llm.token_count.prompt", "gen_ai.usage.prompt_tokens"],
  ["gen_ai.usage.output_tokens", "llm.token_count.completion", "gen_ai.usage.completion_tokens"],
  [
    "gen_ai.usage.cache_read.input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "gen_ai.usage.cache_read_input_tokens",
  ],
  ["gen_ai.tool.name", "tool.name", "traceloop.entity.name"],
  ["gen_ai.tool.call.arguments", "input.value", "traceloop.entity.input"],
  ["gen_ai.tool.call.result", "output.value", "traceloop.entity.output"],
  ["gen_ai.conversation.id", "session.id", "traceloop.association.properties.session_id"],
] as const;

const KINDS = [
  [
    ["gen_ai.operation.name", "chat"],
    ["openinference.span.kind", "LLM"],
    ["llm.request.type", "chat"],
  ],
  [
    ["gen_ai.operation.name", "execute_tool"],
    ["openinference.span.kind", "TOOL"],
    ["traceloop.span.kind", "tool"],
  ],
  [
    ["gen_ai.operation.name", "invoke_agent"],
    ["openinference.span.kind", "AGENT"],
    ["traceloop.span.kind", "agent"],
  ],
] as const;

const COLUMNS = { gen_ai: 0, openinference: 1, traceloop: 2 } as const;
export type Vocabulary = keyof typeof COLUMNS;

/** OTTL has no loops, so it can carry messages over only where both vocabularies flatten them into keys. */
const MESSAGE_KEYS: Readonly<Record<string, readonly [string, string][]>> = {
  "openinference traceloop": [
    [String.raw`^llm\\.input_messages\\.(\\d+)\\.message\\.`, "gen_ai.prompt.$$1."],
    [String.raw`^llm\\.output_messages\\.(\\d+)\\.message\\.`, "gen_ai.completion.$$1."],
    [String.raw`\\.tool_call\\.(?:function\\.)?`, "."],
  ],
};

export function translation(from: Vocabulary, to: Vocabulary): Record<string, unknown> {
  const [source, target] = [COLUMNS[from], COLUMNS[to]];
  const at = (key: string) => `span.attributes["${key}"]`;
  const kinds = KINDS.map(
    (row) => `set(${at(row[target][0])}, "${row[target][1]}") where ${at(row[source][0])} == "${row[source][1]}"`,
  );
  const renames = NAMES.filter((row) => row[source] !== row[target]).flatMap((row) => [
    `set(${at(row[target])}, ${at(row[source])}) where ${at(row[source])} != nil`,
    `delete_key(span.attributes, "${row[source]}")`,
  ]);
  const messages = (MESSAGE_KEYS[`${from} ${to}`] ?? []).map(
    ([pattern, name]) => `replace_all_patterns(span.attributes, "key", "${pattern}", "${name}")`,
  );
  return { transform: { error_mode: "ignore", trace_statements: [...kinds, ...renames, ...messages] } };
}

export const POLICIES = [
  { name: "errors", type: "status_code", status_code: { status_codes: ["ERROR"] } },
  { name: "baseline", type: "probabilistic", probabilistic: { sampling_percentage: 10 } },
];

/** Set to wait for the root, as ours does, so that it too keeps traces whole. */
export const sampling = {
  tail_sampling: {
    decision_wait: "60s",
    decision_wait_after_root_received: "1s",
    num_traces: 200_000,
    decision_cache: { sampled_cache_size: 100_000, non_sampled_cache_size: 100_000 },
    policies: POLICIES,
  },
};
