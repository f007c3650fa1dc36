import { asText, isRecord, parseJson, stringify } from "../json.js";
import { textMessage } from "../payloads/messages.js";
import type { Message, Part } from "../step.js";
import { USUAL_OPERATION } from "../values.js";
import { type Draft, defineWriter, protectQuotes, writeParameters, writeToolCall } from "./draft.js";

const INPUT = "gen_ai.input.messages";
const OUTPUT = "gen_ai.output.messages";

export const genAiWriter = defineWriter("gen_ai", {
  activity({ kind, operation = USUAL_OPERATION[kind] }, draft) {
    draft.set("gen_ai.operation.name", operation);
    draft.partial = operation === undefined;
  },
  provider: (provider, draft) => draft.field("provider", provider),
  parameters: writeParameters,
  input: (messages, draft) => draft.set(INPUT, messagesJson(messages)),
  output: writeOutput,
  finishReasons: (reasons, draft) => draft.set("gen_ai.response.finish_reasons", [...reasons]),
  tool: writeToolCall,
  toolDefinitions: (tools, draft) => draft.set("gen_ai.tool.definitions", stringify(tools)),
  inputValue(text, draft) {
    const { kind } = draft.step;
    if (kind === "retriever") draft.set("gen_ai.retrieval.query.text", text);
    else if (kind === "task") draft.set("gen_ai.task.input", protectQuotes(text));
    else if (converses(draft) && !draft.step.input) draft.set(INPUT, messagesJson([textMessage("user", text)]));
    else draft.partial = true;
  },
  outputValue(text, draft) {
    if (draft.step.kind === "task") draft.set("gen_ai.task.output", text);
    else if (converses(draft) && !draft.step.output) writeOutput([textMessage("assistant", text)], draft);
    else draft.partial = true;
  },
  documents(documents, draft) {
    const list = documents.map(({ metadata, ...rest }) => ({ ...rest, metadata: objectOr(metadata) }));
    draft.set("gen_ai.retrieval.documents", stringify(list));
  },
  promptVariables(json, draft) {
    const variables = parseJson(json);
    draft.listed = true;
    if (!isRecord(variables)) draft.partial = true;
    else
      for (const [name, value] of Object.entries(variables))
        draft.set(`gen_ai.prompt.variable.${name}`, asText(value) ?? null);
  },
});

/** Whether the conventions give the step's input and output as messages. */
function converses({ step }: Draft): boolean {
  return step.kind === "agent" || step.kind === "workflow";
}

/** One reason for several messages is that of the last: they are the items of one response. */
function writeOutput(messages: readonly Message[], draft: Draft): void {
  const reasons = draft.step.finishReasons ?? [];
  draft.set(
    OUTPUT,
    messagesJson(messages, (index) => reasons[index] ?? reasons.at(-1)),
  );
}

function messagesJson(messages: readonly Message[], reasonOf?: (index: number) => string | undefined): string {
  return stringify(
    messages.map(({ role, name, parts }, index) => ({
      role,
      name,
      parts: parts.map(toJson),
      finish_reason: reasonOf?.(index),
    })),
  );
}

function toJson(part: Part): object {
  if (part.type === "other") return part.original;
  if (part.type === "tool_result")
    return { type: "tool_call_response", id: part.id, name: part.name, response: part.result };
  return part.type === "tool_call"
    ? { type: part.type, id: part.id, name: part.name, arguments: objectOr(part.arguments) }
    : part;
}

function objectOr(text: string | undefined): unknown {
  return (text?.[0] === "{" && parseJson(text)) || text;
}
