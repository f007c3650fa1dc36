/** OpenLLMetry's indexed form, which backends of every age read. */
import { Double, type ValueMap } from "../../otlp/index.js";
import { asText, isBlank, stringify } from "../json.js";
import { blocksIn, urlOf } from "../payloads/parts.js";
import { ENTITY_KINDS, REQUEST_TYPES } from "../readers/traceloop.js";
import { USUAL_OPERATION } from "../values.js";
import { defineWriter, listKey, protectQuotes, writeParameters, writeToolCall } from "./draft.js";
import { type Content, flatMessagesWriter, LAYOUTS } from "./flat.js";

const isPlain = (text: string) => text !== "null" && !blocksIn(text);

function messagesWriter(list: string) {
  const key = (field: string) => listKey(`${list}.#.${field}`);
  const [content, reasoning, refusal] = [key("content"), key("reasoning"), key("refusal")];
  return flatMessagesWriter(
    list,
    LAYOUTS.traceloop,
    (parts, index, draft) => {
      // Reasoning and a refusal stand beside the content, so that the answer stays plain text.
      const rest = [...parts];
      const [first, last] = [rest[0], rest.at(-1)];
      if (first?.type === "reasoning" && first.content !== undefined && rest.shift())
        draft.set(reasoning(index), first.content);
      if (last?.type === "refusal" && last.content !== undefined && rest.pop()) draft.set(refusal(index), last.content);
      const [only] = rest;
      if (!only) return;
      const text = rest.length === 1 && only.type === "text" ? only.content : undefined;
      if (text !== undefined && isPlain(text)) return draft.set(content(index), text);
      const blocks = stringify(rest.map(toBlock));
      draft.set(content(index), blocks);
      draft.partial ||= isPlain(blocks);
    },
    isPlain,
  );
}

/** In the shape of OpenAI's content blocks, where that holds all of the part. */
function toBlock(part: Content): object {
  if (part.type !== "other") return { type: part.type, text: part.content };
  const media = part.original.modality === "image" ? urlOf(part.original) : undefined;
  return media?.whole ? { type: "image_url", image_url: { url: media.url } } : part.original;
}

const finishReason = listKey("gen_ai.completion.#.finish_reason");
const [toolName, toolDescription, toolParameters] = [
  listKey("llm.request.functions.#.name"),
  listKey("llm.request.functions.#.description"),
  listKey("llm.request.functions.#.parameters"),
];
const ENTITY = "traceloop.entity.name";

export const traceloopWriter = defineWriter("traceloop", {
  activity({ kind, operation }, draft) {
    const types = [...REQUEST_TYPES].filter(([, type]) => type.kind === kind);
    const exact = types.find(([, type]) => type.operation === operation);
    const [type] = exact ?? types[0] ?? [];
    const isEntity = ENTITY_KINDS.has(kind);
    if (type) draft.set("llm.request.type", type);
    else if (kind !== "other") draft.set("traceloop.span.kind", isEntity ? kind : "task");
    // Its SDK says the rest as the GenAI conventions do.
    if (!exact && (operation || !isEntity)) draft.set("gen_ai.operation.name", operation ?? USUAL_OPERATION[kind]);
    draft.partial = !operation && !USUAL_OPERATION[kind];
  },
  agentName(name, draft) {
    draft.field("agentName", name);
    if (draft.step.kind === "agent") draft.set(ENTITY, name);
  },
  provider: (provider, draft) => draft.field("provider", provider),
  parameters: writeParameters,
  input: messagesWriter("gen_ai.prompt"),
  output: messagesWriter("gen_ai.completion"),
  finishReasons(reasons, draft) {
    draft.listed = true;
    for (const [index, reason] of reasons.entries()) draft.set(finishReason(index), reason);
  },
  tool: writeToolCall,
  toolDefinitions(tools, draft) {
    draft.listed = true;
    tools.forEach(({ type, name, description, parameters, ...rest }, index) => {
      draft.set(toolName(index), asText(name ?? type));
      draft.set(toolDescription(index), asText(description));
      draft.set(toolParameters(index), asText(parameters));
      draft.partial ||= type !== "function" || !Object.values(rest).every(isBlank);
    });
  },
  inputValue(text, draft) {
    if (draft.step.kind === "reranker") draft.partial = true;
    else draft.set("traceloop.entity.input", protectQuotes(text));
  },
  outputValue: (text, draft) => draft.set("traceloop.entity.output", protectQuotes(text)),
  documents(documents, draft) {
    if (documents.length === 0) draft.set("gen_ai.retrieval.documents", "[]");
    for (const { id, score, content, metadata } of documents) {
      const fields = { id, score: score === undefined ? undefined : new Double(score), document: content, metadata };
      const known = Object.entries(fields).filter(([, value]) => value !== undefined);
      const attributes = Object.fromEntries(known.map(([name, value]) => [`db.query.result.${name}`, value]));
      draft.events.push({ name: "db.query.result", attributes: attributes as ValueMap });
    }
  },
});
