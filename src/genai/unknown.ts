/** Readers keep the placeholder of hidden content, so that translation carries it. A `Step` shows it as unknown. */
import { HIDDEN, type Message, type Part, type RetrievedDocument, type ToolCall } from "./step.js";

export function knownText(text: string | undefined): string | undefined {
  return text === HIDDEN ? undefined : text;
}

function hides(fields: Part | ToolCall | RetrievedDocument): boolean {
  const { content, arguments: input, result, metadata } = fields as ToolCall & RetrievedDocument;
  return content === HIDDEN || input === HIDDEN || result === HIDDEN || metadata === HIDDEN;
}

function known<T extends Part | ToolCall | RetrievedDocument>(fields: T): T {
  if (!hides(fields)) return fields;
  return Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, knownText(text)])) as T;
}

export function knownToolCall(call: ToolCall | undefined): ToolCall | undefined {
  return call && known(call);
}

export function knownDocuments(
  list: readonly RetrievedDocument[] | undefined,
): readonly RetrievedDocument[] | undefined {
  return list?.map(known);
}

export function knownMessages(messages: readonly Message[] | undefined): readonly Message[] | undefined {
  if (!messages?.some(({ parts }) => parts.some(hides))) return messages;
  return messages.map((message) => ({ ...message, parts: message.parts.map(known) }));
}
