import { defineDialect } from "../dialect.js";
import { asText, ifAny, isRecord, parseJson } from "../json.js";
import { requestMessages, responseMessages, textMessage } from "../payloads/messages.js";
import { mediaAt } from "../payloads/parts.js";
import { readToolCall, toDocuments, toScore, toToolDefinitions } from "../payloads/tools.js";
import type { Row, Source } from "../source.js";
import { HIDDEN, type Message, type Part, type RetrievedDocument } from "../step.js";
import { readUsage } from "../usage.js";
import {
  activities,
  normalizeFinishReason,
  normalizeProvider,
  normalizeRole,
  openInferenceProvider,
} from "../values.js";
import { fieldIn, hasValues, requestParameters } from "./common.js";
import { flatMessage, readFlatMessages } from "./flat.js";

export const SPAN_KINDS = activities({
  LLM: "llm",
  EMBEDDING: "embedding",
  AGENT: "agent",
  TOOL: "tool",
  CHAIN: "workflow",
  RETRIEVER: "retriever",
  RERANKER: "reranker",
  GUARDRAIL: "guardrail",
  EVALUATOR: "evaluator",
});

const KEYS =
  /^(openinference|embedding|reranker|retrieval|tool|tool_call)\.|^(in|out)put\.(value|mime_type)$|^(session\.id|user\.id|agent\.name)$|^llm\.((in|out)put_messages|token_count|cost|tools|prompts|choices|prompt_template)\.|^llm\.(((request|response)\.)?model_name|provider|system|invocation_parameters|finish_reason|function_call)$/;
const PARAMETERS = "llm.invocation_parameters";

export const openInference = defineDialect({
  name: "openinference",
  marks: /^openinference\.span\.kind$|^llm\.(model_name$|(in|out)put_messages\.|token_count\.)/,
  owns: KEYS,
  writes: KEYS,
  read: {
    activity(source) {
      const word = source.text("openinference.span.kind");
      return word === undefined ? undefined : (SPAN_KINDS.get(word.toUpperCase()) ?? { kind: "other" });
    },
    agentName: (source) => source.field("agentName") ?? (isKind(source, "AGENT") ? source.span?.name : undefined),
    provider: readProvider,
    requestModel: (source) =>
      readModel(source, source.field("requestModel") ?? asText(fieldIn(source, PARAMETERS, "model")), "response"),
    responseModel: (source) => readModel(source, source.field("responseModel"), "request"),
    parameters(source) {
      if (!source.has(PARAMETERS)) return undefined;
      const elsewhere = source.rows("llm.tools").length > 0 ? ["model", "tools"] : ["model"];
      return source.json(PARAMETERS, (request) => requestParameters(request, source, elsewhere));
    },
    usage: readUsage,
    cost: (source) => source.amount("cost"),
    input(source) {
      const messages = readFlatMessages(source, "llm.input_messages", "user", readMessage);
      if (!messages) return readTexts(source, source.kind === "embedding" ? EMBEDDED : PROMPTS, "user");
      if (!wasCut(source) || source.excerpt === "instructions") return messages;
      // The last messages that were kept need not be the last that were sent.
      return recover(source, "input.value", requestMessages, messages) ?? (source.excerpt ? undefined : messages);
    },
    output(source) {
      const messages =
        readFlatMessages(source, "llm.output_messages", "assistant", readMessage) ??
        readTexts(source, CHOICES, "assistant");
      // A refusal leaves an empty message, and its text only in the raw response.
      const doubtful = wasCut(source) || messages?.every(isEmpty);
      return (doubtful && recover(source, "output.value", responseMessages, messages ?? [])) || messages;
    },
    finishReasons(source) {
      const reason = source.text("llm.finish_reason");
      return reason ? [normalizeFinishReason(reason)] : undefined;
    },
    tool(source) {
      const call = readToolCall(source);
      if (call?.arguments !== undefined) useMimeType(source, "input.mime_type");
      if (call?.result !== undefined) useMimeType(source, "output.mime_type");
      return call;
    },
    toolDefinitions: (source) =>
      toToolDefinitions(ifAny(source.rows("llm.tools").map((row) => source.cell(row, "tool.json_schema")))),
    inputValue: (source) => readValue(source, "input.value", "input.mime_type"),
    outputValue: (source) => readValue(source, "output.value", "output.mime_type"),
    documents: readDocuments,
  },
});

const isKind = (source: Source, word: string) => source.peek("openinference.span.kind") === word;

function readProvider(source: Source): string | undefined {
  const host = source.field("provider");
  const family = asText(source.peek("llm.system"))?.toLowerCase();
  const word = family === "vertexai" && (host ?? "google") === "google" ? family : host || family;
  if (!word) return undefined;
  const provider = normalizeProvider(word);
  if (!host || family === host || family === openInferenceProvider(provider).family) source.use("llm.system");
  return provider;
}

const MODEL_KEYS = ["llm.model_name", "embedding.model_name", "reranker.model_name"];

/** The general key names the model that answered, or else the one asked for. Alone, it stands for both. */
function readModel(source: Source, stated: string | undefined, other: "request" | "response"): string | undefined {
  const opposite = source.peek(other === "request" ? "llm.request.model_name" : "llm.response.model_name");
  return (
    source.first(MODEL_KEYS, (model) => {
      const fits = stated === undefined ? model !== opposite : model === stated;
      return fits && typeof model === "string" && model !== "" ? model : undefined;
    }) ?? stated
  );
}

function readValue(source: Source, key: string, mimeType: string): string | undefined {
  if (!hasValues(source))
    return source.kind === "reranker" && key === "input.value" ? source.text("reranker.query") : undefined;
  useMimeType(source, mimeType);
  return source.text(key);
}

/** These two follow from the value. */
function useMimeType(source: Source, key: string): void {
  const type = source.peek(key);
  if (type === "text/plain" || type === "application/json") source.use(key);
}

const PROMPTS = ["llm.prompts", "prompt.text"] as const;
const CHOICES = ["llm.choices", "completion.text"] as const;
const EMBEDDED = ["embedding.embeddings", "embedding.text"] as const;

function readTexts(source: Source, [list, field]: readonly [string, string], role: string): Message[] | undefined {
  const texts = source.rows(list).flatMap((row) => source.cell(row, field) ?? []);
  return ifAny(texts.map((text) => textMessage(role, text)));
}

const CONTENTS = "message.contents";
const CALLS = "message.tool_calls";

function readMessage(source: Source, row: Row, usualRole: string): Message {
  const role = normalizeRole(source.cell(row, "message.role") ?? usualRole);
  const content = source.cell(row, "message.content");
  const parts: Part[] = content === undefined ? [] : [{ type: "text", content }];
  if (row.length === 2 && content !== undefined && role !== "tool") return { role, parts };
  const calls = source.subrows(row, CALLS).map((call) => readCall(source, call, CALLS));
  const legacyName = source.cell(row, "message.function_call_name");
  if (legacyName)
    calls.push({
      type: "tool_call",
      name: legacyName,
      arguments: source.cell(row, "message.function_call_arguments_json"),
    });
  for (const item of source.subrows(row, CONTENTS)) {
    const part = readContent(source, item);
    // A `tool_use` item repeats an entry of `tool_calls`.
    if (part && (part.type !== "tool_call" || calls.length === 0)) parts.push(part);
  }
  return flatMessage(role, source.cell(row, "message.name"), source.cell(row, "message.tool_call_id"), parts, calls);
}

function readCall(source: Source, row: Row, group: string): Part {
  return {
    type: "tool_call",
    id: source.cell(row, "tool_call.id", group),
    name: source.cell(row, "tool_call.function.name", group),
    arguments: source.cell(row, "tool_call.function.arguments", group),
  };
}

function readContent(source: Source, row: Row): Part | undefined {
  const type = source.cell(row, "message_content.type", CONTENTS);
  if (type === "tool_use") return readCall(source, row, CONTENTS);
  const image = source.cell(row, "message_content.image.image.url", CONTENTS);
  if (image !== undefined) return mediaAt(image, "image");
  const audio = source.cell(row, "message_content.audio.audio.url", CONTENTS);
  if (audio !== undefined) return mediaAt(audio, "audio");
  const content = source.cell(row, "message_content.text", CONTENTS);
  if (type === undefined) return content === undefined ? undefined : { type: "text", content };
  if (type === "text" || type === "reasoning" || type === "refusal") return { type, content };
  if (type === "input_text" || type === "output_text") return { type: "text", content };
  const original = parseJson(content);
  return { type: "other", original: isRecord(original) && original.type === type ? original : { type, content } };
}

/** SDKs keep 128 attributes by default, which flattened messages soon fill. */
function wasCut(source: Source): boolean {
  return source.kind === "llm" && source.subject.item.droppedAttributesCount > 0;
}

function isEmpty({ parts }: Message): boolean {
  return parts.every((part) => part.type === "text" && !part.content);
}

/** The messages of the raw request or response, if they say more than the flattened ones, and none was hidden. */
function recover(source: Source, key: string, convert: typeof requestMessages, flat: Message[]): Message[] | undefined {
  if (flat.some(({ parts }) => parts.some((part) => Object.values(part).includes(HIDDEN)))) return undefined;
  const raw = source.peekJson(key);
  const messages = isRecord(raw) ? convert(raw, source) : undefined;
  source.partial = false;
  return messages && messages.length >= flat.length && !messages.every(isEmpty) ? messages : undefined;
}

function readDocuments(source: Source): RetrievedDocument[] | undefined {
  const list = source.kind === "reranker" ? "reranker.output_documents" : "retrieval.documents";
  const documents = source.rows(list).map((row) => ({
    id: source.cell(row, "document.id") || undefined,
    score: toScore(source.cell(row, "document.score")),
    content: source.cell(row, "document.content"),
    metadata: source.cell(row, "document.metadata"),
  }));
  if (documents.length > 0 || !isKind(source, "RETRIEVER")) return ifAny(documents);
  if (source.has("output.value")) return toDocuments(source.peekJson("output.value"), source);
  // No documents leave no keys. So do a failure, the attribute limit, and capture being off.
  const query = source.peek("input.value");
  const complete = !source.span?.failed && source.subject.item.droppedAttributesCount === 0;
  return complete && query !== undefined && query !== HIDDEN ? [] : undefined;
}
