import { normalizeFinishReason } from "../finish-reasons.js";
import { type Dialect, ifAny, ifKnown, isRecord, type Source } from "../source.js";
import type { StepKind } from "../step.js";
import { type FlatLayout, readFlatMessages } from "./flat-messages.js";

export const SPAN_KINDS: ReadonlyMap<string, StepKind> = new Map([
  ["LLM", "llm"],
  ["EMBEDDING", "embedding"],
  ["AGENT", "agent"],
  ["TOOL", "tool"],
  ["CHAIN", "workflow"],
  ["RETRIEVER", "retriever"],
  ["RERANKER", "reranker"],
  ["GUARDRAIL", "guardrail"],
  ["EVALUATOR", "evaluator"],
]);

export const MESSAGE_LAYOUT: FlatLayout = {
  role: "message.role",
  content: "message.content",
  toolCallId: "message.tool_call_id",
  calls: "message.tool_calls",
  call: { id: "tool_call.id", name: "tool_call.function.name", arguments: "tool_call.function.arguments" },
};

export const openInference: Dialect = {
  name: "openinference",
  recognizes: (key) => key === "openinference.span.kind" || key === "llm.model_name",
  read: {
    kind: (source) => SPAN_KINDS.get(source.text("openinference.span.kind") ?? ""),
    agent: (source) => source.text("agent.name"),
    provider: (source) => source.text("llm.provider", "llm.system"),
    requestModel: (source) => source.text("llm.request.model_name"),
    responseModel: (source) => source.text("llm.model_name", "embedding.model_name"),
    usage: (source) =>
      ifKnown({
        input: source.number("llm.token_count.prompt"),
        output: source.number("llm.token_count.completion"),
        cacheRead: source.number("llm.token_count.prompt_details.cache_read"),
        cacheWrite: source.number("llm.token_count.prompt_details.cache_write"),
        reasoning: source.number("llm.token_count.completion_details.reasoning"),
      }),
    cost: (source) => source.number("llm.cost.total"),
    input: (source) => readFlatMessages(source, "llm.input_messages", MESSAGE_LAYOUT),
    output: (source) => readFlatMessages(source, "llm.output_messages", MESSAGE_LAYOUT),
    finishReasons(source) {
      const reason = source.text("llm.finish_reason");
      return reason === undefined ? undefined : [normalizeFinishReason(reason)];
    },
    tool(source) {
      if (source.span.attributes.get("openinference.span.kind") !== "TOOL") return undefined;
      const name = source.text("tool.name") ?? source.span.name;
      return {
        id: source.text("tool.id"),
        name,
        arguments: source.text("input.value"),
        result: source.text("output.value"),
      };
    },
    inputValue: (source) => source.text("input.value"),
    outputValue: (source) => source.text("output.value"),
    documents: (source) =>
      ifAny(
        source.indexed("retrieval.documents").map((prefix) => ({
          id: source.text(`${prefix}document.id`),
          score: source.number(`${prefix}document.score`),
          content: source.text(`${prefix}document.content`),
        })),
      ) ?? emptyRetrieval(source),
    session: (source) => source.text("session.id"),
    user: (source) => source.text("user.id"),
  },
};

/** No documents leave no keys, just as capture being off does; only the output tells them apart. */
function emptyRetrieval(source: Source): [] | undefined {
  if (source.span.attributes.get("openinference.span.kind") !== "RETRIEVER") return undefined;
  return source.json("output.value", (output) => {
    const list = isRecord(output) ? output.documents : output;
    return Array.isArray(list) && list.length === 0 ? [] : undefined;
  });
}
