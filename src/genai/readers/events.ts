/** GenAI content in span events and log records: the conventions' first two generations. */
import { LogRecord, type SpanEvent } from "../../otlp/index.js";
import { asText, type Fields, fromStructured, ifAny, isRecord, looksStructured, parseJson } from "../json.js";
import { requestMessages, responseMessages, textMessage, toMessage, toMessages } from "../payloads/messages.js";
import { toParts } from "../payloads/parts.js";
import type { Source } from "../source.js";
import type { Message } from "../step.js";

type Side = "input" | "output";

export const DETAILS = "gen_ai.client.inference.operation.details";

/** Which side of the call each event tells. */
export const CONTENT_EVENTS: ReadonlyMap<string, Side | "both"> = new Map([
  ["gen_ai.content.prompt", "input"],
  ["gen_ai.system.message", "input"],
  ["gen_ai.user.message", "input"],
  ["gen_ai.assistant.message", "input"],
  ["gen_ai.tool.message", "input"],
  ["gen_ai.content.completion", "output"],
  ["gen_ai.choice", "output"],
  [DETAILS, "both"],
]);

export const isContentEvent = (name: string): boolean => CONTENT_EVENTS.has(name);

export function eventNameOf(record: LogRecord): string {
  return record.eventName || (record.attributes.getString("event.name") ?? "");
}

export interface ContentEvent {
  readonly name: string;
  readonly fields: Fields;
  readonly event?: SpanEvent;
}

const decoded = (value: unknown) =>
  typeof value === "string" && looksStructured(value) ? (parseJson(value) ?? value) : value;

/** The events of one side: a span's own, or the log record itself. */
export function contentEvents(source: Source, side: Side): ContentEvent[] {
  const tells = (name: string) => [side, "both"].includes(CONTENT_EVENTS.get(name) ?? "");
  const { item } = source.subject;
  if (item instanceof LogRecord) {
    const name = eventNameOf(item);
    const body = tells(name) ? decoded(fromStructured(item.body)) : undefined;
    return isRecord(body) ? [{ name, fields: body }] : [];
  }
  return item.events.flatMap((event) => {
    if (!tells(event.name)) return [];
    const fields = fromStructured(event.attributes.toObject()) as Fields;
    const body = decoded(fields["gen_ai.event.content"]);
    return [{ name: event.name, fields: isRecord(body) ? body : fields, event }];
  });
}

/** The messages of one side. An event is used only if all of it was understood. */
export function eventMessages(source: Source, side: Side, events: readonly ContentEvent[]): Message[] | undefined {
  const messages = events.flatMap((content) => {
    const found = messagesOf(content, side, source);
    if (found && content.event && content.name !== DETAILS) source.useEvent(content.event);
    return found ?? [];
  });
  return ifAny(messages);
}

function messagesOf({ name, fields }: ContentEvent, side: Side, source: Source): Message[] | undefined {
  if (name === DETAILS) {
    const messages = toMessages(decoded(fields[`gen_ai.${side}.messages`]), source);
    const parts = side === "input" ? toParts(decoded(fields["gen_ai.system_instructions"]), source) : [];
    return parts.length > 0 ? [{ role: "system", parts }, ...(messages ?? [])] : messages;
  }
  if (name === "gen_ai.content.prompt") return wholeContent(fields["gen_ai.prompt"], "user", source);
  if (name === "gen_ai.content.completion") return wholeContent(fields["gen_ai.completion"], "assistant", source);
  const { id, message, "gen_ai.system": _system, "event.name": _name, ...rest } = fields;
  const inner = decoded(message);
  const own: Fields = isRecord(inner) ? inner : { content: message, tool_call_id: id, ...rest };
  const role = name === "gen_ai.choice" ? "assistant" : name.split(".")[1];
  const found = toMessage(
    { ...own, content: blocksOr(own.content), tool_calls: decoded(own.tool_calls) },
    source,
    role,
  );
  if (!found) return undefined;
  // With content capture off, the event comes without it.
  return [found.parts.length > 0 ? found : textMessage(found.role, undefined)];
}

/** Span events hold no nested values, so Bedrock-style content blocks come as JSON text. */
function blocksOr(content: unknown): unknown {
  return typeof content === "string" && /^\[\{"(text|toolUse|toolResult)"/.test(content) ? decoded(content) : content;
}

function wholeContent(content: unknown, role: string, source: Source): Message[] | undefined {
  const convert = role === "user" ? requestMessages : responseMessages;
  return content === undefined
    ? undefined
    : (convert(decoded(content), source) ?? [textMessage(role, asText(content))]);
}
