import { OPERATIONS } from "../readers/gen-ai.js";
import { isRecord, parseJson } from "../source.js";
import type { Part } from "../step.js";
import { nameOfKind, type Writer } from "./writer.js";

export const genAiWriter: Writer = {
  kind: (kind) => nameOfKind("gen_ai.operation.name", OPERATIONS, kind),
  provider: (provider) => [["gen_ai.provider.name", provider]],
  requestModel: (model) => [["gen_ai.request.model", model]],
  responseModel: (model) => [["gen_ai.response.model", model]],
  usage: (usage) => [
    ["gen_ai.usage.input_tokens", usage.input],
    ["gen_ai.usage.output_tokens", usage.output],
    ["gen_ai.usage.cache_read.input_tokens", usage.cacheRead],
    ["gen_ai.usage.cache_creation.input_tokens", usage.cacheWrite],
    ["gen_ai.usage.reasoning.output_tokens", usage.reasoning],
  ],
  input: (messages) => [
    ["gen_ai.input.messages", JSON.stringify(messages.map(({ role, parts }) => ({ role, parts: parts.map(toPart) })))],
  ],
  output: (messages, { finishReasons }) => [
    [
      "gen_ai.output.messages",
      JSON.stringify(
        messages.map(({ role, parts }, index) => ({
          role,
          parts: parts.map(toPart),
          finish_reason: finishReasons?.[index],
        })),
      ),
    ],
  ],
  finishReasons: (reasons) => [["gen_ai.response.finish_reasons", [...reasons]]],
  tool: (call) => [
    ["gen_ai.tool.name", call.name],
    ["gen_ai.tool.call.id", call.id],
    ["gen_ai.tool.call.arguments", call.arguments],
    ["gen_ai.tool.call.result", call.result],
  ],
  session: (id) => [["gen_ai.conversation.id", id]],
};

function toPart(part: Part): object {
  if (part.type === "other") return part.original;
  if (part.type === "tool_result") return { type: "tool_call_response", id: part.id, response: part.result };
  if (part.type !== "tool_call") return part;
  const parsed = parseJson(part.arguments);
  return { ...part, arguments: isRecord(parsed) ? parsed : part.arguments };
}
