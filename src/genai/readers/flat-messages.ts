import { ifAny, type Source } from "../source.js";
import type { Message, Part } from "../step.js";

/** The key suffixes with which a vocabulary flattens one message. */
export interface FlatLayout {
  readonly role: string;
  readonly content: string;
  readonly toolCallId: string;
  readonly calls: string;
  readonly call: { readonly id: string; readonly name: string; readonly arguments: string };
}

export function readFlatMessages(source: Source, list: string, layout: FlatLayout): Message[] | undefined {
  const prefixes = source.indexed(list).filter((prefix) => source.span.attributes.has(prefix + layout.role));
  const messages = prefixes.map((prefix): Message => {
    const role = source.text(prefix + layout.role) ?? "user";
    const content = source.text(prefix + layout.content);
    if (role === "tool")
      return { role, parts: [{ type: "tool_result", id: source.text(prefix + layout.toolCallId), result: content }] };
    const calls = (role === "assistant" ? source.indexed(prefix + layout.calls) : []).map(
      (call): Part => ({
        type: "tool_call",
        id: source.text(call + layout.call.id),
        name: source.text(call + layout.call.name),
        arguments: source.text(call + layout.call.arguments),
      }),
    );
    return { role, parts: calls.length > 0 && !content ? calls : [{ type: "text", content }, ...calls] };
  });
  return ifAny(messages);
}
