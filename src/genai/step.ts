/**
 * The neutral reading of a span. Whatever was not captured, was hidden or was cut off is
 * `undefined`: it is not empty, and it equals nothing.
 */

/** What OpenInference and the `content` processor leave where content was hidden. */
export const HIDDEN = "__REDACTED__";

export type StepKind =
  | "llm"
  | "embedding"
  | "agent"
  | "tool"
  | "workflow"
  | "task"
  | "retriever"
  | "reranker"
  | "guardrail"
  | "evaluator"
  | "plan"
  | "memory"
  | "other";

/** `input` includes the cached tokens, and `output` the reasoning ones. */
export interface Usage {
  readonly input?: number;
  readonly output?: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  readonly reasoning?: number;
}

/** Arguments and results are text: JSON where they were structured, and not always valid. */
export interface ToolCall {
  readonly id?: string;
  readonly name?: string;
  readonly arguments?: string;
  readonly result?: string;
}

export type Part =
  | { readonly type: "text" | "reasoning" | "refusal"; readonly content: string | undefined }
  | ({ readonly type: "tool_call" } & Omit<ToolCall, "result">)
  | ({ readonly type: "tool_result" } & Omit<ToolCall, "arguments">)
  /** Media, and parts of a type that we do not know, in the GenAI conventions' shape. */
  | { readonly type: "other"; readonly original: Readonly<Record<string, unknown>> };

export interface Message {
  /** `system`, `user`, `assistant` or `tool`. */
  readonly role: string;
  readonly parts: readonly Part[];
  /** The participant, where several share a role. */
  readonly name?: string;
}

/** Flat, as in the GenAI conventions: `{type: "function", name, description, parameters}`. */
export type ToolDefinition = Readonly<Record<string, unknown>>;

/** By the GenAI conventions' names, such as `max_tokens` and `stop_sequences`. */
export type Parameters = Readonly<Record<string, number | boolean | string[]>>;

export interface MemoryOperation {
  readonly action: "read" | "write" | "delete";
  readonly store?: string;
  readonly query?: string;
  readonly records?: string;
}

export interface RetrievedDocument {
  readonly id?: string;
  readonly score?: number;
  readonly content?: string;
  /** JSON text. */
  readonly metadata?: string;
}

export interface GuardrailVerdict {
  readonly blocked: boolean;
  /** The sign that showed it, from a fixed list, such as `content_filter`. */
  readonly reason: string;
}

export interface Activity {
  readonly kind: StepKind;
  /** The GenAI operation, where it says more than the kind: `text_completion`, `create_agent`. */
  readonly operation?: string;
}

/** Each thing that a span can say, whichever vocabulary it says it in. */
export interface Concepts {
  activity: Activity;
  /** The agent that the step is, or runs within. */
  agentName: string;
  workflowName: string;
  /** By the GenAI conventions' name, such as `openai` or `aws.bedrock`. */
  provider: string;
  requestModel: string;
  responseModel: string;
  responseId: string;
  parameters: Parameters;
  /** As reported. An agent span may repeat its children's, so sum model calls only: see `isModelCall`. */
  usage: Usage;
  /** In US dollars, from the sender or from the `cost` processor. */
  cost: number;
  /** What a model was sent, system instructions first. */
  input: readonly Message[];
  /** What a model answered, one message a choice. */
  output: readonly Message[];
  /** `stop`, `length`, `tool_call`, `content_filter`, `error`, or the provider's own word. */
  finishReasons: readonly string[];
  /** The call that a tool span ran. */
  tool: ToolCall;
  toolDescription: string;
  /** The tools that a model was offered. */
  toolDefinitions: readonly ToolDefinition[];
  /** What went into and came out of a step that is neither a model call nor a tool. */
  inputValue: string;
  outputValue: string;
  /** Empty only when the retrieval is known to have found nothing. */
  documents: readonly RetrievedDocument[];
  memory: MemoryOperation;
  promptName: string;
  promptVersion: string;
  promptTemplate: string;
  /** A JSON object. */
  promptVariables: string;
  session: string;
  user: string;
}
export type Concept = keyof Concepts;

/** Each concept is read when first asked for. */
export type Step = { readonly [C in Exclude<Concept, "activity">]: Concepts[C] | undefined } & {
  /** A log record holds some messages of the `llm` step that its span stands for, and never its usage. */
  readonly kind: StepKind;
  readonly operation: string | undefined;
  /** The agent, or else the workflow, that the step is or runs within. */
  readonly agent: string | undefined;
  readonly guardrail: GuardrailVerdict | undefined;
  /** The input from its last assistant message on, less instructions. It costs far less than `input`. */
  readonly latestInput: readonly Message[] | undefined;
  /** The system or developer text that the input opens with. It too costs far less than `input`. */
  readonly instructions: string | undefined;
  /** Whether the span has an attribute of a guardrail library. */
  readonly hasGuardrailSigns: boolean;
  /** The names of the vocabularies that the span uses. */
  readonly dialects: readonly string[];
  /** The model that answered, or else the one asked for. */
  readonly model: string | undefined;
};

/** Whether the step's usage is its own, and so may be summed and priced. */
export function isModelCall({ kind }: Pick<Step, "kind">): boolean {
  return kind === "llm" || kind === "embedding" || kind === "reranker";
}

/** The text parts of the messages joined, or nothing if any of it is unknown. */
export function textOf(messages: readonly Message[] | undefined): string | undefined {
  if (!messages) return undefined;
  let text: string | undefined;
  for (const { parts } of messages) {
    for (const part of parts) {
      if (part.type !== "text") continue;
      if (part.content === undefined) return undefined;
      text = text === undefined ? part.content : `${text}\n${part.content}`;
    }
  }
  return text ?? "";
}
