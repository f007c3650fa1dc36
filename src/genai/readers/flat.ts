import { isInstruction } from "../excerpt.js";
import { asText, ifAny } from "../json.js";
import type { Row, Source } from "../source.js";
import type { Message, Part } from "../step.js";

/** A flattened message holds content and tool calls, or else one tool result. */
export function flatMessage(
  role: string,
  name: string | undefined,
  callId: string | undefined,
  content: Part[],
  calls: Part[],
): Message {
  const [first] = content;
  const text = first?.type === "text" && content.length === 1 ? first.content : undefined;
  if (calls.length > 0) return { role, name, parts: text === "" ? calls : [...content, ...calls] };
  if (role === "tool" || callId !== undefined) {
    const result = text ?? (first && asText(content.map((part) => (part.type === "other" ? part.original : part))));
    return { role: "tool", parts: [{ type: "tool_result", id: callId, name, result }] };
  }
  return { role, name, parts: first ? content : [{ type: "text", content: undefined }] };
}

/** The messages `list.N.*`. An element none of whose keys was understood is not one. */
export function readFlatMessages(
  source: Source,
  list: string,
  usualRole: string,
  read: (source: Source, row: Row, usualRole: string) => Message,
): Message[] | undefined {
  const messages = [];
  const backwards = source.excerpt === "latest";
  const rows = source.rows(list);
  for (const row of backwards ? rows.toReversed() : rows) {
    const before = source.used.length;
    const message = read(source, row, usualRole);
    if (source.used.length === before) continue;
    messages.push(message);
    if (source.excerpt && (backwards ? message.role === "assistant" : !isInstruction(message))) break;
  }
  return ifAny(backwards ? messages.reverse() : messages);
}
