/** One part of a message, as the GenAI conventions, the model providers or the frameworks shape it. */
import { asText, type Fields, isBlank, isRecord, parseJson, recordsOf } from "../json.js";
import type { Source } from "../source.js";
import type { Part } from "../step.js";

const TEXT_FIELDS = new Set(["type", "content", "text", "refusal", "thinking", "reasoning", "summary"]);
const CALL_FIELDS = new Set([
  ...["type", "id", "call_id", "toolCallId", "toolCallType", "name", "toolName"],
  ...["arguments", "args", "input", "function", "index"],
]);
const RESULT_FIELDS = new Set([
  ...["type", "id", "call_id", "tool_use_id", "toolCallId", "name", "toolName"],
  ...["response", "result", "content", "output"],
]);

/** A message's content: a text, or a list of parts. */
export function toParts(content: unknown, source: Source): Part[] {
  if (content === undefined || content === null) return [];
  if (!Array.isArray(content)) return [{ type: "text", content: asText(content) }];
  return content.map((part) => (isRecord(part) ? toPart(part, source) : { type: "text", content: asText(part) }));
}

export function toPart(part: Fields, source: Source): Part {
  switch (part.type) {
    case "text":
    case "input_text":
    case "output_text":
      return toText("text", part.content ?? part.text, part, source);
    case "refusal":
      return toText("refusal", part.content ?? part.refusal ?? part.text, part, source);
    case "reasoning":
    case "thinking":
      return toText("reasoning", reasoningOf(part), part, source);
    case "tool_call":
    case "tool-call":
    case "tool_use":
    case "function_call":
      return toToolCall(part, source);
    case "tool_call_response":
    case "tool-result":
    case "tool_result":
    case "function_call_output":
      return toToolResult(part, source);
    case undefined:
      return toUntypedPart(part, source);
    default:
      return toMedia(part, source) ?? { type: "other", original: part };
  }
}

function toText(type: "text" | "reasoning" | "refusal", content: unknown, part: Fields, source: Source): Part {
  source.expectOnly(part, TEXT_FIELDS);
  return { type, content: asText(content) };
}

function reasoningOf(part: Fields): unknown {
  const summary = recordsOf(part.summary)?.map(({ text }) => asText(text));
  return summary?.length ? summary.join("\n") : (part.content ?? part.text ?? part.thinking ?? part.reasoning);
}

export function toToolCall(call: Fields, source: Source): Part {
  source.expectOnly(call, CALL_FIELDS);
  const callee = isRecord(call.function) ? call.function : call;
  return {
    type: "tool_call",
    id: asText(call.call_id ?? call.toolCallId ?? call.id ?? call.toolUseId),
    name: asText(callee.name ?? call.toolName),
    arguments: asText(callee.arguments ?? call.args ?? call.input),
  };
}

function toToolResult(part: Fields, source: Source): Part {
  source.expectOnly(part, RESULT_FIELDS);
  const { output } = part;
  const typed = part.type === "tool-result" && isRecord(output) && (output.type === "text" || output.type === "json");
  return {
    type: "tool_result",
    id: asText(part.call_id ?? part.tool_use_id ?? part.toolCallId ?? part.id ?? part.toolUseId),
    name: asText(part.name ?? part.toolName),
    result: asText(part.response ?? part.result ?? part.content ?? (typed ? output.value : output)),
  };
}

/** Gemini and Bedrock tell a part by the one field that it has. */
function toUntypedPart(part: Fields, source: Source): Part {
  if (typeof part.text === "string") return toText(part.thought ? "reasoning" : "text", part.text, part, source);
  const call = part.functionCall ?? part.function_call ?? part.toolUse;
  if (isRecord(call)) return toToolCall(call, source);
  const result = part.functionResponse ?? part.function_response ?? part.toolResult;
  return isRecord(result) ? toToolResult(result, source) : { type: "other", original: part };
}

const IMAGE_FIELDS = new Set(["type", "image_url", "image", "source", "url"]);

function toMedia(part: Fields, source: Source): Part | undefined {
  if (part.type !== "image_url" && part.type !== "input_image" && part.type !== "image") return undefined;
  const image = part.image_url ?? part.image ?? part.source;
  source.expectOnly(part, IMAGE_FIELDS);
  if (isRecord(image) && image.type === "base64")
    return mediaAt(`data:${asText(image.media_type)};base64,${asText(image.data)}`, "image");
  if (isRecord(image)) source.expectOnly(image, IMAGE_FIELDS);
  const url = isRecord(image) ? image.url : image;
  return typeof url === "string" ? mediaAt(url, "image") : undefined;
}

const DATA_URL = /^data:([^;,]{0,200});base64,/;

export function mediaAt(url: string, modality: string): Part {
  const [head, mime_type] = DATA_URL.exec(url) ?? [];
  const original = head
    ? { type: "blob", modality, mime_type: mime_type || undefined, content: url.slice(head.length) }
    : { type: "uri", modality, uri: url };
  return { type: "other", original };
}

/** The URL that stands for a media part, and whether `mediaAt` gives all of the part back. */
export function urlOf(media: Fields): { url: string; whole: boolean } | undefined {
  const { type, modality: _, mime_type, content, uri, ...rest } = media;
  const bare = Object.values(rest).every(isBlank);
  if (type === "uri" && typeof uri === "string") return { url: uri, whole: bare && !mime_type };
  if (type !== "blob" || typeof content !== "string") return undefined;
  return { url: `data:${asText(mime_type) ?? ""};base64,${content}`, whole: bare };
}

const BLOCK_TYPES = new Set([
  ...["text", "input_text", "output_text", "image", "image_url", "input_image", "refusal", "reasoning", "thinking"],
  ...["tool_use", "tool_result", "blob", "uri", "file", "server_tool_call", "server_tool_call_response"],
]);

/** The parts in a text that is a JSON list of them, as flattened vocabularies keep rich content. */
export function blocksIn(text: string): Fields[] | undefined {
  const blocks = text.startsWith("[{") ? recordsOf(parseJson(text)) : undefined;
  return blocks?.some(({ type }) => BLOCK_TYPES.has(type as string)) ? blocks : undefined;
}
