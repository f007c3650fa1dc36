import { isModelCall, type Message, type Part } from "../step.js";
import { type Draft, listKey } from "./draft.js";

/** The key patterns with which a vocabulary flattens one message, after `list.N.`. */
export interface FlatLayout {
  readonly role: string;
  readonly name: string;
  readonly content: string;
  readonly toolCallId: string;
  readonly callId: string;
  readonly callName: string;
  readonly callArguments: string;
}

export const LAYOUTS = {
  openinference: {
    role: "message.role",
    name: "message.name",
    content: "message.content",
    toolCallId: "message.tool_call_id",
    callId: "message.tool_calls.#.tool_call.id",
    callName: "message.tool_calls.#.tool_call.function.name",
    callArguments: "message.tool_calls.#.tool_call.function.arguments",
  },
  traceloop: {
    role: "role",
    name: "name",
    content: "content",
    toolCallId: "tool_call_id",
    callId: "tool_calls.#.id",
    callName: "tool_calls.#.name",
    callArguments: "tool_calls.#.arguments",
  },
} satisfies Record<string, FlatLayout>;

export type FlatKeys = Readonly<Record<keyof FlatLayout, ReturnType<typeof listKey>>>;

export function flatKeys(list: string, layout: FlatLayout): FlatKeys {
  const entries = Object.entries(layout).map(([field, pattern]) => [field, listKey(`${list}.#.${pattern}`)]);
  return Object.fromEntries(entries);
}

export type Content = Exclude<Part, { type: "tool_call" | "tool_result" }>;

const isCall = ({ type }: Part) => type === "tool_call";

/** Writes the content of message `index`, where it is not one plain text. */
type ContentWriter = (content: readonly Content[], index: number, draft: Draft) => void;

/** A flattened message holds one tool result, or content and tool calls, so a message with more is split. */
export function flatMessagesWriter(
  list: string,
  layout: FlatLayout,
  writeContent: ContentWriter,
  isPlain: (text: string) => boolean = () => true,
) {
  const keys = flatKeys(list, layout);

  function writeMessage({ role, name }: Message, parts: readonly Part[], index: number, draft: Draft): void {
    draft.set(keys.role(index), role);
    if (name !== undefined) draft.set(keys.name(index), name);
    const content = (parts.some(isCall) ? parts.filter((part) => !isCall(part)) : parts) as readonly Content[];
    const [only] = content;
    if (content.length === 1 && only?.type === "text" && isPlain(only.content ?? ""))
      draft.set(keys.content(index), only.content);
    else if (only) writeContent(content, index, draft);
    else if (parts.length === 0) draft.set(keys.content(index), "");
    let calls = 0;
    for (const part of parts) {
      if (part.type !== "tool_call") continue;
      draft.set(keys.callId(index, calls), part.id);
      draft.set(keys.callName(index, calls), part.name);
      draft.set(keys.callArguments(index, calls++), part.arguments);
    }
  }

  return (messages: readonly Message[], draft: Draft): void => {
    draft.listed = true;
    draft.partial = messages.length === 0;
    if (isValueAlone(messages, draft)) return;
    let index = 0;
    for (const message of messages) {
      const { parts } = message;
      let start = 0;
      for (let at = 0; at < parts.length; at++) {
        const part = parts[at] as Part;
        if (part.type !== "tool_result") continue;
        if (at > start) writeMessage(message, parts.slice(start, at), index++, draft);
        start = at + 1;
        draft.set(keys.role(index), "tool");
        draft.set(keys.name(index), part.name ?? message.name);
        draft.set(keys.toolCallId(index), part.id);
        draft.set(keys.content(index++), part.result);
      }
      if (start === 0 || start < parts.length)
        writeMessage(message, start ? parts.slice(start) : parts, index++, draft);
    }
  };
}

/** An agent's lone question or answer is written as its input or output value. */
function isValueAlone(messages: readonly Message[], { step }: Draft): boolean {
  if (isModelCall(step) || messages.length !== 1) return false;
  const [{ role, name, parts }] = messages as [Message];
  const [part] = parts;
  const value = role === "user" ? step.inputValue : role === "assistant" ? step.outputValue : undefined;
  return parts.length === 1 && part?.type === "text" && !name && value !== undefined && part.content === value;
}
