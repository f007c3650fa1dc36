import { ENTITY_KINDS, MESSAGE_LAYOUT, REQUEST_TYPES } from "../readers/traceloop.js";
import { genAiWriter } from "./gen-ai.js";
import { nameOfKind, type Writer, writeFlatMessages } from "./writer.js";

export const traceloopWriter: Writer = {
  kind: (kind) =>
    nameOfKind("traceloop.span.kind", ENTITY_KINDS, kind) ?? nameOfKind("llm.request.type", REQUEST_TYPES, kind),
  provider: (provider) => [["gen_ai.system", provider]],
  requestModel: genAiWriter.requestModel,
  responseModel: genAiWriter.responseModel,
  usage: (usage) => [
    ["gen_ai.usage.prompt_tokens", usage.input],
    ["gen_ai.usage.completion_tokens", usage.output],
    ["gen_ai.usage.cache_read_input_tokens", usage.cacheRead],
    ["gen_ai.usage.cache_creation_input_tokens", usage.cacheWrite],
    ["gen_ai.usage.reasoning_tokens", usage.reasoning],
  ],
  input: (messages) => writeFlatMessages(messages, "gen_ai.prompt", MESSAGE_LAYOUT),
  output: (messages) => writeFlatMessages(messages, "gen_ai.completion", MESSAGE_LAYOUT),
  finishReasons: (reasons) => reasons.map((reason, index) => [`gen_ai.completion.${index}.finish_reason`, reason]),
  tool: (call) => [
    ["traceloop.entity.name", call.name],
    ["gen_ai.tool.call.id", call.id],
    ["traceloop.entity.input", call.arguments],
    ["traceloop.entity.output", call.result],
  ],
  session: (id) => [["traceloop.association.properties.session_id", id]],
};
