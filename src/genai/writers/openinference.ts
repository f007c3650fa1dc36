import { Double } from "../../otlp/index.js";
import { asText, ifKnown, looksStructured, stringify } from "../json.js";
import { PARAMETERS } from "../names.js";
import { urlOf } from "../payloads/parts.js";
import { SPAN_KINDS } from "../readers/openinference.js";
import { HIDDEN, type Message, textOf } from "../step.js";
import { NEAREST_KIND, normalizeProvider, openInferenceProvider } from "../values.js";
import { type Draft, defineWriter, listKey, writeToolCall } from "./draft.js";
import { flatMessagesWriter, LAYOUTS } from "./flat.js";

const KIND_NAMES = new Map([...SPAN_KINDS].map(([name, { kind }]) => [kind, name]));

function messagesWriter(list: string) {
  const key = (field: string) => listKey(`${list}.#.message.contents.#.message_content.${field}`);
  const [type, text, image, audio] = [key("type"), key("text"), key("image.image.url"), key("audio.audio.url")];
  return flatMessagesWriter(list, LAYOUTS.openinference, (content, index, draft) =>
    content.forEach((part, at) => {
      if (part.type !== "other") {
        draft.set(type(index, at), part.type);
        draft.set(text(index, at), part.content);
        return;
      }
      const { modality, type: name } = part.original;
      const media = modality === "image" || modality === "audio" ? urlOf(part.original) : undefined;
      draft.set(type(index, at), asText(media ? modality : name));
      if (media) draft.set((modality === "image" ? image : audio)(index, at), media.url);
      else draft.set(text(index, at), stringify(part.original));
      if (media?.whole === false) draft.partial = true;
    }),
  );
}

const writeInput = messagesWriter("llm.input_messages");
const writeOutput = messagesWriter("llm.output_messages");
const embeddedText = listKey("embedding.embeddings.#.embedding.text");
const toolSchema = listKey("llm.tools.#.tool.json_schema");

export const openInferenceWriter = defineWriter("openinference", {
  activity({ kind, operation }, draft) {
    draft.set("openinference.span.kind", KIND_NAMES.get(NEAREST_KIND[kind] ?? kind));
    draft.partial = operation !== undefined || !KIND_NAMES.has(kind);
  },
  provider(provider, draft) {
    const { host, family } = openInferenceProvider(provider);
    draft.partial = draft.step.kind === "embedding" || (family !== "vertexai" && normalizeProvider(host) !== provider);
    if (draft.step.kind === "embedding") return;
    draft.field("provider", host);
    draft.set("llm.system", family);
  },
  requestModel(model, draft) {
    draft.field("requestModel", model);
    if (draft.step.responseModel === undefined) draft.set(modelKey(draft), model);
  },
  responseModel(model, draft) {
    draft.field("responseModel", model);
    draft.set(modelKey(draft), model);
  },
  parameters(parameters, draft) {
    const entries = Object.entries(parameters).map(([name, value]) => [PARAMETERS.get(name)?.request[0], value]);
    draft.set("llm.invocation_parameters", stringify(Object.fromEntries(entries)));
  },
  input(messages, draft) {
    if (draft.step.kind !== "embedding" || !messages.every(isOneText)) return writeInput(messages, draft);
    draft.listed = true;
    for (const [index, message] of messages.entries()) draft.set(embeddedText(index), textOf([message]));
  },
  output(messages, draft) {
    writeOutput(messages, draft);
    draft.partial ||= new Set(draft.step.finishReasons).size > 1;
  },
  finishReasons(reasons, draft) {
    draft.set("llm.finish_reason", reasons[0]);
    draft.partial = reasons.length !== 1;
  },
  tool(call, draft) {
    writeToolCall(call, draft);
    draft.set("input.mime_type", mimeTypeOf(call.arguments));
    draft.set("output.mime_type", mimeTypeOf(call.result));
  },
  toolDefinitions(tools, draft) {
    draft.listed = true;
    tools.forEach((tool, index) => {
      const { type, ...definition } = tool;
      draft.set(toolSchema(index), stringify(type === "function" ? { type, function: definition } : tool));
    });
  },
  inputValue(text, draft) {
    if (draft.step.kind === "reranker") return draft.set("reranker.query", text);
    draft.set("input.value", text);
    draft.set("input.mime_type", mimeTypeOf(text));
  },
  outputValue(text, draft) {
    draft.set("output.value", text);
    draft.set("output.mime_type", mimeTypeOf(text));
  },
  documents(documents, draft) {
    if (documents.length === 0) return draft.set("output.value", '{"documents":[]}');
    const list = draft.step.kind === "reranker" ? "reranker.output_documents" : "retrieval.documents";
    draft.listed = true;
    // A document with no key at all would read as not there.
    documents.forEach(({ id, score, content, metadata }, index) => {
      const fields = {
        id: id ?? (ifKnown({ score, content, metadata }) ? undefined : ""),
        score: score === undefined ? undefined : new Double(score),
        content,
        metadata,
      };
      for (const [name, value] of Object.entries(fields)) draft.set(`${list}.${index}.document.${name}`, value);
    });
  },
});

function modelKey({ step: { kind } }: Draft): string {
  return kind === "embedding" ? "embedding.model_name" : kind === "reranker" ? "reranker.model_name" : "llm.model_name";
}

function isOneText({ role, parts }: Message): boolean {
  return role === "user" && parts.length === 1 && parts[0]?.type === "text";
}

function mimeTypeOf(text: string | undefined): string | undefined {
  if (text === undefined || text === HIDDEN) return undefined;
  return looksStructured(text) && text.at(-1) === (text[0] === "{" ? "}" : "]") ? "application/json" : "text/plain";
}
