/** Where each dialect keeps what users and models said. */

/** The first thirteen are OpenInference's `OPENINFERENCE_HIDE_*` switches. */
export const CONTENT_TOPICS = [
  "inputs",
  "outputs",
  "input_messages",
  "output_messages",
  "input_text",
  "output_text",
  "input_images",
  "prompts",
  "choices",
  "llm_tools",
  "llm_invocation_parameters",
  "embeddings_text",
  "embeddings_vectors",
  "documents",
  "metadata",
  "errors",
] as const;
export type ContentTopic = (typeof CONTENT_TOPICS)[number];

/** A set of topics is a number with one bit for each. */
export function topics(...names: readonly ContentTopic[]): number {
  return names.reduce((set, name) => set | (1 << CONTENT_TOPICS.indexOf(name)), 0);
}

export interface Place {
  /** What the content is. */
  readonly is: number;
  /** What a raw payload may hold besides, so that hiding one copy hides them all. */
  readonly mayHold: number;
  /** Lists of messages, parts or documents keep their structure. */
  readonly isList: boolean;
  /** A key that other software uses too, which is content only on a GenAI span. */
  readonly isGeneral: boolean;
}

const place = (is: ContentTopic[], mayHold: ContentTopic[] = []): Place => ({
  is: topics(...is),
  mayHold: topics(...mayHold),
  isList: false,
  isGeneral: false,
});
const list = (of: Place): Place => ({ ...of, isList: true });
const general = (of: Place): Place => ({ ...of, isGeneral: true });

const SENT: ContentTopic[] = [
  "input_messages",
  "input_text",
  "input_images",
  "prompts",
  "llm_tools",
  "embeddings_text",
];
const ANSWERED: ContentTopic[] = ["output_messages", "output_text", "choices", "embeddings_vectors", "documents"];

export const INPUT_TEXT = place(["inputs", "input_messages", "input_text"]);
export const OUTPUT_TEXT = place(["outputs", "output_messages", "output_text"]);
export const ERROR = general(place(["errors"]));
const INPUT_IMAGE = place(["inputs", "input_messages", "input_images"]);
const RAW_INPUT = place(["inputs"], SENT);
const RAW_OUTPUT = place(["outputs"], ANSWERED);
const BOTH = place(["inputs", "outputs"], [...SENT, ...ANSWERED]);
const DOCUMENT = place(["outputs", "documents"]);

/** The place of a media part within a list of messages. */
export function mediaPlace(within: Place): Place {
  return within.is === INPUT_TEXT.is ? INPUT_IMAGE : within;
}

/** Fields of flattened lists that tell a step's structure, and nothing of what was said. */
const STRUCTURE = /\.\d+\.(.*\.)?(role|type|id|name|tool_call_id|function_call_name|finish_reason|score|mime_type)$/;

/** The first match decides. */
const PLACES: readonly [RegExp, Place][] = [
  [/^llm\.input_messages\..*\.(image|audio)\.url$|^input\.images\b/, INPUT_IMAGE],
  [/^llm\.input_messages\b/, INPUT_TEXT],
  [/^gen_ai\.prompt\.\d/, { ...INPUT_TEXT, mayHold: topics("input_images", "prompts", "embeddings_text") }],
  [/^llm\.(output_messages|function_call)\b|^gen_ai\.completion\.\d/, OUTPUT_TEXT],
  [/^gen_ai\.(input\.messages|system_instructions)$/, list({ ...INPUT_TEXT, mayHold: topics("embeddings_text") })],
  [/^gen_ai\.output\.messages$/, list(OUTPUT_TEXT)],
  [/^llm\.(prompts|prompt_template\.(template|variables))\b/, place(["inputs", "prompts"], ["input_text"])],
  [/^gen_ai\.prompt\.variable\.|^traceloop\.prompt\.template/, place(["inputs", "prompts"], ["input_text"])],
  [/^llm\.(choices|completions)\b/, place(["outputs", "choices"], ["output_text"])],
  [/^llm\.(tools|request\.functions)\b|^tool\.(description|parameters|json_schema)$/, place(["inputs", "llm_tools"])],
  [/^gen_ai\.(tool\.(definitions|description)|agent\.description)$/, place(["inputs", "llm_tools"])],
  [/^(ai\.prompt\.tools|ai\.schema|mlflow\.chat\.tools)\b/, place(["inputs", "llm_tools"])],
  [/^model_request_parameters$/, general(place(["inputs", "llm_tools"], ["input_text"]))],
  [/^(llm|embedding)\.invocation_parameters$/, place(["llm_invocation_parameters"], ["inputs", "llm_tools"])],
  [/\.stop_?[sS]equences$|^langfuse\.observation\.model\.parameters$/, general(place(["llm_invocation_parameters"]))],
  [/^embedding\.embeddings\..*vector$|^ai\.embeddings?$/, place(["embeddings_vectors"])],
  [/^db\.(query|search)\.(embeddings|result\.vector)\b/, place(["embeddings_vectors"])],
  [/^embedding\.embeddings\b|^ai\.values?$/, place(["inputs", "embeddings_text"])],
  [/^gen_ai\.retrieval\.documents$/, list(DOCUMENT)],
  [/^(retrieval\.documents|reranker\.(in|out)put_documents|(in|out)put\.documents|ai\.documents)\b/, DOCUMENT],
  [/^db\.(query|search)\.result\.(?!(id|score|distance)$)/, DOCUMENT],
  [/^(input\.value|reranker\.query|traceloop\.entity\.input|mlflow\.spanInputs|mcp\.request\.argument.*)$/, RAW_INPUT],
  [
    /^gen_ai\.(prompt|(retrieval|memory)\.query\.text|tool\.(call\.arguments|args|input)|(task|guardrail)\.input)$/,
    RAW_INPUT,
  ],
  [/^ai\.(prompt(\.messages)?|toolCall\.(args|input))$|^langfuse\.(observation|trace)\.input$/, RAW_INPUT],
  [
    /^db\.(chroma|milvus|marqo|vector)\..*(where|filter|expr|query|document|text)s?(_document)?$|^pinecone\.query\.(filter|queries)/,
    RAW_INPUT,
  ],
  [/^(tool_arguments|request_data|system|instructions|messages|prompt|tools)$/, general(RAW_INPUT)],
  [
    /^(output\.(value|images.*)|traceloop\.entity\.output|mlflow\.(spanOutputs|chunk\.value)|mcp\.response\.value)$/,
    RAW_OUTPUT,
  ],
  [
    /^gen_ai\.(completion|tool\.(call\.result|output)|response\.tool_calls|(task|guardrail)\.output|evaluation\.explanation)$/,
    RAW_OUTPUT,
  ],
  [/^ai\.((response|result)\.(text|object|reasoning|toolCalls)|toolCall\.(result|output))$/, RAW_OUTPUT],
  [/^langfuse\.(observation|trace)\.output$/, RAW_OUTPUT],
  [/^(final_result|tool_response|response_data)$/, general(RAW_OUTPUT)],
  [/^(gen_ai\.(memory\.records|event\.content|content\..*)|audio\.(url|transcript)|mlflow\.chat\.messages)$/, BOTH],
  [/^(pydantic_ai\.all_messages|all_messages_events)$|^gcp\.vertex\.agent\.(llm_re|tool_|data)/, BOTH],
  [/^events$/, general(BOTH)],
  [/^(llm|gen_ai)\.headers$|^ai\.(request\.headers|response\.providerMetadata)/, place(["metadata"])],
  [/^(metadata|tag\.tags|((trace|session)\.)?(annotations|evaluations))(\.|$)/, general(place(["metadata"]))],
  [
    /^(traceloop\.association\.properties|ai\.telemetry\.metadata|langsmith\.metadata|langfuse\.(observation|trace)\.metadata)(?!\.(\w+_id|\w+Id|ls_\w+|usage_metadata)$)/,
    place(["metadata"]),
  ],
  [/^(exception\.(message|stacktrace)|error\.message|langfuse\.observation\.status_message)$/, ERROR],
];

const MAX_KNOWN_KEYS = 20_000;
const MAX_KEY_LENGTH = 256;
const known = new Map<string, Place | null>();

/** What an attribute holds, or nothing if it is not content. */
export function placeOf(key: string): Place | undefined {
  let found = known.get(key);
  if (found === undefined) {
    const name = key.slice(0, MAX_KEY_LENGTH);
    found = (!STRUCTURE.test(name) && PLACES.find(([pattern]) => pattern.test(name))?.[1]) || null;
    if (known.size >= MAX_KNOWN_KEYS) known.clear();
    if (name === key) known.set(key, found);
  }
  return found ?? undefined;
}
