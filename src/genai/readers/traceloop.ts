import { normalizeFinishReason } from "../finish-reasons.js";
import { type Dialect, ifAny } from "../source.js";
import type { StepKind } from "../step.js";
import { type FlatLayout, readFlatMessages } from "./flat-messages.js";

export const ENTITY_KINDS: ReadonlyMap<string, StepKind> = new Map([
  ["agent", "agent"],
  ["tool", "tool"],
  ["workflow", "workflow"],
  ["task", "task"],
]);

export const REQUEST_TYPES: ReadonlyMap<string, StepKind> = new Map([
  ["chat", "llm"],
  ["completion", "llm"],
  ["embedding", "embedding"],
  ["rerank", "reranker"],
]);

export const MESSAGE_LAYOUT: FlatLayout = {
  role: "role",
  content: "content",
  toolCallId: "tool_call_id",
  calls: "tool_calls",
  call: { id: "id", name: "name", arguments: "arguments" },
};

/** Models and usage have the GenAI names, which that reader covers. */
export const traceloop: Dialect = {
  name: "traceloop",
  recognizes: (key) => key === "llm.request.type" || key.startsWith("traceloop."),
  read: {
    kind: (source) =>
      ENTITY_KINDS.get(source.text("traceloop.span.kind") ?? "") ??
      REQUEST_TYPES.get(source.text("llm.request.type") ?? ""),
    agent: (source) => source.text("traceloop.workflow.name"),
    input: (source) => readFlatMessages(source, "gen_ai.prompt", MESSAGE_LAYOUT),
    output: (source) => readFlatMessages(source, "gen_ai.completion", MESSAGE_LAYOUT),
    finishReasons: (source) =>
      ifAny(source.indexed("gen_ai.completion").flatMap((prefix) => source.text(`${prefix}finish_reason`) ?? []))?.map(
        normalizeFinishReason,
      ),
    tool(source) {
      if (source.span.attributes.get("traceloop.span.kind") !== "tool") return undefined;
      return {
        name: source.text("traceloop.entity.name"),
        arguments: source.text("traceloop.entity.input"),
        result: source.text("traceloop.entity.output"),
      };
    },
    inputValue: (source) => source.text("traceloop.entity.input"),
    outputValue: (source) => source.text("traceloop.entity.output"),
    session: (source) => source.text("traceloop.association.properties.session_id"),
    user: (source) => source.text("traceloop.association.properties.user_id"),
  },
};
