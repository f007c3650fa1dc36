import { MESSAGE_LAYOUT, SPAN_KINDS } from "../readers/openinference.js";
import { nameOfKind, type Writer, writeFlatMessages } from "./writer.js";

export const openInferenceWriter: Writer = {
  kind: (kind) => nameOfKind("openinference.span.kind", SPAN_KINDS, kind),
  provider: (provider) => [["llm.provider", provider]],
  requestModel: (model, step) => [
    ["llm.request.model_name", model],
    ["llm.model_name", step.model],
  ],
  responseModel: (model) => [["llm.model_name", model]],
  usage: ({ input, output, cacheRead, cacheWrite, reasoning }) => [
    ["llm.token_count.prompt", input],
    ["llm.token_count.completion", output],
    ["llm.token_count.total", input === undefined ? undefined : input + (output ?? 0)],
    ["llm.token_count.prompt_details.cache_read", cacheRead],
    ["llm.token_count.prompt_details.cache_write", cacheWrite],
    ["llm.token_count.completion_details.reasoning", reasoning],
  ],
  input: (messages) => writeFlatMessages(messages, "llm.input_messages", MESSAGE_LAYOUT),
  output: (messages) => writeFlatMessages(messages, "llm.output_messages", MESSAGE_LAYOUT),
  finishReasons: (reasons) => (reasons.length === 1 ? [["llm.finish_reason", reasons[0]]] : undefined),
  tool: (call) => [
    ["tool.name", call.name],
    ["tool.id", call.id],
    ["input.value", call.arguments],
    ["output.value", call.result],
  ],
  session: (id) => [["session.id", id]],
};
