import { normalizeFinishReason } from "../finish-reasons.js";
import { type Dialect, ifKnown, isRecord } from "../source.js";
import type { Message, Part, StepKind } from "../step.js";

export const OPERATIONS: ReadonlyMap<string, StepKind> = new Map([
  ["chat", "llm"],
  ["text_completion", "llm"],
  ["generate_content", "llm"],
  ["embeddings", "embedding"],
  ["invoke_agent", "agent"],
  ["execute_tool", "tool"],
  ["invoke_workflow", "workflow"],
  ["retrieval", "retriever"],
]);

const MARKERS = new Set(["gen_ai.operation.name", "gen_ai.provider.name", "gen_ai.system", "gen_ai.input.messages"]);

export const genAi: Dialect = {
  name: "gen_ai",
  recognizes: (key) => MARKERS.has(key),
  read: {
    kind: (source) => OPERATIONS.get(source.text("gen_ai.operation.name") ?? ""),
    agent: (source) => source.text("gen_ai.agent.name"),
    provider: (source) => source.text("gen_ai.provider.name", "gen_ai.system")?.toLowerCase(),
    requestModel: (source) => source.text("gen_ai.request.model"),
    responseModel: (source) => source.text("gen_ai.response.model"),
    usage: (source) =>
      ifKnown({
        input: source.number("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        output: source.number("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
        cacheRead: source.number("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
        cacheWrite: source.number(
          "gen_ai.usage.cache_creation.input_tokens",
          "gen_ai.usage.cache_creation_input_tokens",
        ),
        reasoning: source.number("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens"),
      }),
    cost: (source) => source.number("gen_ai.usage.cost"),
    input(source) {
      const messages = source.json("gen_ai.input.messages", toMessages);
      const parts = messages && source.json("gen_ai.system_instructions", toParts);
      return parts ? [{ role: "system", parts }, ...messages] : messages;
    },
    output: (source) => source.json("gen_ai.output.messages", toMessages),
    finishReasons: (source) =>
      source.json("gen_ai.response.finish_reasons", (list) =>
        Array.isArray(list) ? list.map(String).map(normalizeFinishReason) : undefined,
      ),
    tool: (source) =>
      ifKnown({
        id: source.text("gen_ai.tool.call.id"),
        name: source.text("gen_ai.tool.name"),
        arguments: source.text("gen_ai.tool.call.arguments"),
        result: source.text("gen_ai.tool.call.result"),
      }),
    documents: (source) =>
      source.json("gen_ai.retrieval.documents", (list) => (Array.isArray(list) ? list.filter(isRecord) : undefined)),
    session: (source) => source.text("gen_ai.conversation.id"),
    user: (source) => source.text("user.id"),
  },
};

function toMessages(list: unknown): Message[] | undefined {
  if (!Array.isArray(list) || !list.every(isRecord)) return undefined;
  const messages = list.map(({ role, parts }) => ({ role, parts: toParts(parts) }));
  return messages.every(({ role, parts }) => typeof role === "string" && parts) ? (messages as Message[]) : undefined;
}

function toParts(list: unknown): Part[] | undefined {
  return Array.isArray(list) && list.every(isRecord) ? list.map(toPart) : undefined;
}

function toPart(part: Record<string, unknown>): Part {
  const { type } = part;
  if (type === "text" || type === "reasoning" || type === "refusal") return { type, content: asText(part.content) };
  if (type === "tool_call")
    return { type, id: asText(part.id), name: asText(part.name), arguments: asText(part.arguments) };
  if (type === "tool_call_response")
    return { type: "tool_result", id: asText(part.id), result: asText(part.response ?? part.result) };
  return { type: "other", original: part };
}

function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}
