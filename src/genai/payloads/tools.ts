/** Tool calls, tool definitions and documents, out of the envelopes that libraries put them in. */
import { asText, type Fields, isBlank, isRecord, parseJson, recordsOf, unquote } from "../json.js";
import type { Source } from "../source.js";
import type { RetrievedDocument, ToolCall, ToolDefinition } from "../step.js";
import { langChainMessage } from "./messages.js";

const WRAPPED_INPUT = /^\{\s*"(?:args|kwargs|input_str|inputs)"/;
const WRAPPED_OUTPUT = /^\{\s*"(?:outputs?|lc)"|^\{.*"tool_call_id"/;

/** What a function was called with, without a decorator's `{args, kwargs}` or LangChain's run details. */
export function unwrapInput(text: string | undefined, source: Source): string | undefined {
  if (text === undefined) return undefined;
  const call = WRAPPED_INPUT.test(text) ? parseJson(text) : undefined;
  if (!isRecord(call)) return unquote(text);
  const { args, kwargs, ...rest } = call;
  if ("input_str" in rest || ("inputs" in rest && "tags" in rest)) {
    source.partial = true;
    return asText(rest.inputs ?? rest.input_str);
  }
  if (!Array.isArray(args) || !isBlank(rest)) return text;
  if (args.length === 0 && isRecord(kwargs)) return asText(kwargs);
  // A tool may have a parameter named `args`; a lone text there is a wrapper only if it is JSON itself.
  const isWrapper = kwargs !== undefined || isRecord(parseJson(asText(args[0])));
  return isWrapper && args.length === 1 && isBlank(kwargs) ? (asText(args[0]) ?? text) : text;
}

/** A tool's result without JSON quotes, or out of a LangChain `ToolMessage`, which also names the call. */
export function unwrapResult(text: string | undefined, source: Source): ToolCall {
  if (text === undefined) return {};
  const outer = text[0] === "{" && WRAPPED_OUTPUT.test(text) ? parseJson(text) : undefined;
  if (!isRecord(outer)) return { result: unquote(text) };
  const inner = outer.output ?? outer.outputs ?? outer;
  const message = isRecord(inner) ? langChainMessage(inner) : undefined;
  if (message?.role === "tool") {
    if (message.status === "error" || !isBlank(message.artifact) || (outer !== inner && "kwargs" in outer))
      source.partial = true;
    return { id: asText(message.tool_call_id), name: asText(message.name), result: asText(message.content) };
  }
  if (inner === outer || !("kwargs" in outer)) return { result: text };
  source.partial = true;
  return { result: asText(inner) };
}

/** The call under the dialect's names. Arguments that were not captured are unknown, as is a failed call's result. */
export function readToolCall(source: Source): ToolCall | undefined {
  if (source.kind !== "tool") return undefined;
  const returned = unwrapResult(source.field("toolResult"), source);
  const name = source.field("toolName");
  return {
    id: source.field("toolCallId") ?? returned.id,
    name: returned.name ?? name,
    arguments: unwrapInput(source.field("toolArguments"), source),
    result: returned.result,
  };
}

export function toToolDefinition(tool: Fields): ToolDefinition {
  const { function: nested, ...outer } = tool;
  const { input_schema, inputSchema, parameters_json_schema, ...flat } = isRecord(nested)
    ? { ...outer, ...nested }
    : tool;
  const parameters = flat.parameters ?? input_schema ?? inputSchema ?? parameters_json_schema;
  return { type: "function", ...flat, ...(parameters !== undefined && { parameters }) };
}

/** A list of definitions, each an object or JSON text. */
export function toToolDefinitions(list: unknown): ToolDefinition[] | undefined {
  if (!Array.isArray(list)) return undefined;
  return recordsOf(list.map((tool) => (typeof tool === "string" ? parseJson(tool) : tool)))?.map(toToolDefinition);
}

const DOCUMENT_FIELDS = new Set(["id", "score", "content", "text", "page_content", "pageContent", "metadata"]);

/** A list of documents or texts, alone or as the one field of an object. */
export function toDocuments(value: unknown, source: Source): RetrievedDocument[] | undefined {
  const list = isRecord(value) ? (value.documents ?? value.output) : value;
  if (!Array.isArray(list)) return undefined;
  if (isRecord(value) && Object.keys(value).length > 1) source.partial = true;
  return list.map((document) => {
    if (!isRecord(document)) return { content: asText(document) };
    source.expectOnly(document, DOCUMENT_FIELDS);
    return {
      id: asText(document.id),
      score: toScore(document.score),
      content: asText(document.content ?? document.text ?? document.page_content ?? document.pageContent),
      metadata: isBlank(document.metadata) ? undefined : asText(document.metadata),
    };
  });
}

export function toScore(value: unknown): number | undefined {
  const score = typeof value === "string" ? parseJson(value) : value;
  return typeof score === "number" ? score : undefined;
}
