/**
 * The neutral reading of a span. Whatever was not captured, was hidden or was cut off is
 * `undefined`: it is not empty, and it equals nothing.
 */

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
  | ({ readonly type: "tool_result" } & Pick<ToolCall, "id" | "result">)
  /** Media, and parts of a type that we do not know, in the GenAI conventions' shape. */
  | { readonly type: "other"; readonly original: Readonly<Record<string, unknown>> };

export interface Message {
  /** `system`, `user`, `assistant` or `tool`. */
  readonly role: string;
  readonly parts: readonly Part[];
}

export interface RetrievedDocument {
  readonly id?: string;
  readonly score?: number;
  readonly content?: string;
}

export interface GuardrailVerdict {
  readonly blocked: boolean;
  /** The sign that showed it, from a fixed list, such as `content_filter`. */
  readonly reason: string;
}

/** Each thing that a span can say, whichever vocabulary it says it in. */
export interface Concepts {
  kind: StepKind;
  /** The agent or workflow that the step is, or runs within. */
  agent: string;
  provider: string;
  requestModel: string;
  responseModel: string;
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
  /** What went into and came out of a step that is neither a model call nor a tool. */
  inputValue: string;
  outputValue: string;
  /** Empty only when the retrieval is known to have found nothing. */
  documents: readonly RetrievedDocument[];
  guardrail: GuardrailVerdict;
  session: string;
  user: string;
}
export type Concept = keyof Concepts;

/** Each concept is read when first asked for. */
export type Step = { readonly [C in Exclude<Concept, "kind">]: Concepts[C] | undefined } & {
  readonly kind: StepKind;
  /** The names of the vocabularies that the span uses. */
  readonly dialects: readonly string[];
  /** The model that answered, or else the one asked for. */
  readonly model: string | undefined;
};

/** Whether the step's usage is its own, and so may be summed and priced. */
export function isModelCall({ kind }: Step): boolean {
  return kind === "llm" || kind === "embedding" || kind === "reranker";
}

/** The text parts of the messages joined, or nothing if any of it is unknown. */
export function textOf(messages: readonly Message[] | undefined): string | undefined {
  const texts = messages?.flatMap(({ parts }) => parts.flatMap((part) => (part.type === "text" ? [part.content] : [])));
  return texts?.includes(undefined) ? undefined : texts?.join("\n");
}
