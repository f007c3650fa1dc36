/** Readers that several dialects share. */
import type { Readers } from "../dialect.js";
import { asText, ifKnown, isBlank, isRecord, looksStructured, parseJson, unquote } from "../json.js";
import { type Field, PARAMETERS } from "../names.js";
import { requestMessages, responseFinishReasons, responseMessages } from "../payloads/messages.js";
import { readToolCall, toDocuments, toToolDefinitions, unwrapInput } from "../payloads/tools.js";
import type { Source } from "../source.js";
import { HIDDEN, isModelCall, type Message, type Parameters } from "../step.js";
import { normalizeProvider } from "../values.js";

export function readProvider(source: Source): string | undefined {
  const provider = source.field("provider");
  return provider ? normalizeProvider(unquote(provider)) : undefined;
}

export const readUnquoted = (field: Field) => (source: Source) => unquote(source.field(field) ?? "") || undefined;

/** Whether the step's input and output are plain values, and not messages or a tool call. */
export function hasValues(source: Source): boolean {
  return source.kind !== "tool" && !isModelCall(source);
}

function toParameter(value: unknown): Parameters[string] | undefined {
  if (Array.isArray(value)) return value.every((word) => typeof word === "string") ? value : undefined;

  return typeof value === "number" || typeof value === "boolean" ? value : undefined;
}

/** Parameters that are each an attribute. */
export function readParameters(source: Source): Parameters | undefined {
  const parameters: Record<string, Parameters[string]> = {};
  for (const [name, names] of PARAMETERS) {
    const value = source.first(names[source.dialect], toParameter);
    if (value !== undefined) parameters[name] = value;
  }
  return ifKnown(parameters);
}

const REQUEST_PARAMETERS = new Map(
  [...PARAMETERS].flatMap(([name, { request }]) => request.map((word) => [word, name])),
);

/** Parameters in a provider's request. `elsewhere` are its fields that other concepts carry. */
export function requestParameters(request: unknown, source: Source, elsewhere: string[] = []): Parameters | undefined {
  if (!isRecord(request)) return undefined;
  const parameters: Record<string, Parameters[string]> = {};
  for (const [word, given] of Object.entries(request)) {
    const name = REQUEST_PARAMETERS.get(word);
    const value = toParameter(name === "stop_sequences" && typeof given === "string" ? [given] : given);
    if (name && value !== undefined) parameters[name] = value;
    else if (!isBlank(given) && !elsewhere.includes(word)) source.partial = true;
  }
  return ifKnown(parameters) ?? (source.partial ? undefined : parameters);
}

/** Messages in an attribute that holds JSON or a plain text. Cut-off JSON is neither. */
export function messagesIn(
  source: Source,
  key: string,
  convert: (value: unknown, source: Source) => Message[] | undefined,
): Message[] | undefined {
  const value = source.peekJson(key);
  if (typeof value === "string" || typeof value === "object") return source.json(key, convert);
  const text = source.text(key);
  if (text === HIDDEN) source.hidden = true;
  return text === undefined || text === HIDDEN || looksStructured(text) ? undefined : convert(text, source);
}

export function fieldIn(source: Source, key: string, name: string): unknown {
  const value = source.peekJson(key);
  return isRecord(value) ? value[name] : undefined;
}

/** A function's result, where a library wraps all that is not an object in `{output}`. */
function unwrapOutput(text: string | undefined): string | undefined {
  const outer = text?.startsWith('{"output":') ? parseJson(text) : undefined;
  return isRecord(outer) && Object.keys(outer).length === 1 ? asText(outer.output) : text && unquote(text);
}

/** For a dialect that keeps whatever went into any step under one key, and what came out under another. */
export function payloadReaders(input: string, output: string): Readers {
  const isChat = (source: Source) => source.kind === "llm";
  return {
    input: (source) => (isChat(source) ? messagesIn(source, input, requestMessages) : undefined),
    output: (source) => (isChat(source) ? messagesIn(source, output, responseMessages) : undefined),
    finishReasons: (source) => (isChat(source) ? responseFinishReasons(source.peekJson(output)) : undefined),
    responseModel: (source) => (isModelCall(source) ? asText(fieldIn(source, output, "model")) : undefined),
    toolDefinitions: (source) => (isChat(source) ? toToolDefinitions(fieldIn(source, input, "tools")) : undefined),
    tool(source) {
      const call = readToolCall(source);
      return call && { ...call, result: unwrapOutput(call.result) };
    },
    inputValue: (source) => (hasValues(source) ? unwrapInput(source.text(input), source) : undefined),
    outputValue: (source) => (hasValues(source) ? unwrapOutput(source.text(output)) : undefined),
    documents: (source) => (source.kind === "retriever" ? toDocuments(source.peekJson(output), source) : undefined),
  };
}
