/**
 * A shortcut for most of an agent span's bytes: a flattened input of plain texts, tool calls and
 * results goes to another vocabulary without being decoded. Anything else is left to the readers.
 */
import { JsonText, type Utf8 } from "../otlp/index.js";
import { parseRounding } from "./json.js";
import { BIT, type KeyInfo } from "./keys.js";
import { hasContentEvents, type Reading } from "./reading.js";
import type { Draft } from "./writers/draft.js";
import { type FlatKeys, type FlatLayout, flatKeys, LAYOUTS } from "./writers/flat.js";

interface Call {
  callId?: Utf8;
  callName?: Utf8;
  callArguments?: Utf8;
}

interface PlainMessage {
  role?: Utf8;
  content?: Utf8;
  toolCallId?: Utf8;
  readonly calls: Call[];
}

type Slot = Exclude<keyof FlatLayout, "name">;

function flatList(list: string, layout: FlatLayout) {
  const { name: _, ...plain } = layout;
  const slots = Object.entries(plain).map(([slot, pattern]) => {
    const [field = "", group = ""] = pattern.split(".#.").reverse();
    return [field, { slot: slot as Slot, group }] as const;
  });
  return { list, keys: flatKeys(list, layout), slots: new Map(slots) };
}

const LISTS = {
  openinference: flatList("llm.input_messages", LAYOUTS.openinference),
  traceloop: flatList("gen_ai.prompt", LAYOUTS.traceloop),
};
type FlatList = typeof LISTS.traceloop;

const OTHER_DIALECTS = ~(BIT.gen_ai | BIT.openinference | BIT.traceloop);
const OTHER_INPUTS = ["gen_ai.input.messages", "gen_ai.system_instructions", "gen_ai.prompt"];

/** Drafts the input and returns the positions that it came from, or does nothing. */
export function movePlainHistory(reading: Reading, draft: Draft): readonly number[] | undefined {
  const { index, item } = reading;
  if (reading.kind !== "llm" || index.owners & OTHER_DIALECTS) return undefined;
  const present = [LISTS.openinference, LISTS.traceloop].filter(({ list }) => index.listed(list).length > 0);
  const from = present.length === 1 ? present[0] : undefined;
  const to = draft.target === "gen_ai" ? undefined : LISTS[draft.target];
  if (!from || from === to || OTHER_INPUTS.some((key) => index.find(key) >= 0)) return undefined;
  if (item.droppedAttributesCount > 0 || hasContentEvents(item)) return undefined;
  const messages = readPlain(reading, from);
  if (!messages?.every(isPlain)) return undefined;
  if (to) writeFlat(messages, to.keys, draft);
  else draft.set("gen_ai.input.messages", toJson(messages));
  return index.listed(from.list);
}

/** Nothing if a key is unknown or out of order, or a value is no string. */
function readPlain({ index, item: { attributes } }: Reading, { list, slots }: FlatList): PlainMessage[] | undefined {
  const messages: PlainMessage[] = [];
  for (const position of index.listed(list)) {
    const info = index.infos[position] as KeyInfo;
    const known = slots.get(info.field);
    const value = attributes.utf8At(position);
    if (known?.group !== info.group || !value) return undefined;
    if (info.index === messages.length)
      messages.push({ role: undefined, content: undefined, toolCallId: undefined, calls: [] });
    const message = messages[info.index];
    if (!message) return undefined;
    const { slot } = known;
    if (slot === "role") message.role ??= value;
    else if (slot === "content") message.content ??= value;
    else if (slot === "toolCallId") message.toolCallId ??= value;
    else {
      if (info.subindex === message.calls.length)
        message.calls.push({ callId: undefined, callName: undefined, callArguments: undefined });
      const call = message.calls[info.subindex];
      if (!call) return undefined;
      call[slot] ??= value;
    }
  }
  return messages;
}

function isPlain({ role, content, toolCallId, calls }: PlainMessage): boolean {
  if (role?.is("tool")) return calls.length === 0;
  // OpenLLMetry keeps other content as JSON.
  if (!role || toolCallId || content?.startsWith("[{") || content?.is("null")) return false;
  if (calls.length > 0) return role.is("assistant");
  return content !== undefined && (role.is("user") || role.is("assistant") || role.is("system"));
}

/** An empty text beside tool calls is no text. */
function textOf({ content, calls }: PlainMessage): Utf8 | undefined {
  return calls.length > 0 && content?.byteLength === 0 ? undefined : content;
}

function writeFlat(messages: readonly PlainMessage[], keys: FlatKeys, draft: Draft): void {
  messages.forEach((message, index) => {
    draft.set(keys.role(index), message.role);
    draft.set(keys.toolCallId(index), message.toolCallId);
    draft.set(keys.content(index), textOf(message));
    message.calls.forEach(({ callId, callName, callArguments }, at) => {
      draft.set(keys.callId(index, at), callId);
      draft.set(keys.callName(index, at), callName);
      draft.set(keys.callArguments(index, at), callArguments);
    });
  });
}

function toJson(messages: readonly PlainMessage[]): Utf8 {
  const json = new JsonText();
  const field = (opening: string, value: Utf8 | undefined) => value && json.raw(opening).string(value);
  messages.forEach((message, index) => {
    field(index === 0 ? '[{"role":' : ',{"role":', message.role);
    const text = textOf(message);
    if (message.role?.is("tool")) {
      json.raw(',"parts":[{"type":"tool_call_response"');
      field(',"id":', message.toolCallId);
      field(',"response":', text);
    } else field(',"parts":[{"type":"text","content":', text);
    message.calls.forEach(({ callId, callName, callArguments }, at) => {
      json.raw(text || at > 0 ? '},{"type":"tool_call"' : ',"parts":[{"type":"tool_call"');
      field(',"id":', callId);
      field(',"name":', callName);
      if (callArguments?.startsWith("{") && parseRounding(callArguments.toString()) !== undefined)
        json.raw(',"arguments":').raw(callArguments);
      else field(',"arguments":', callArguments);
    });
    json.raw("}]}");
  });
  return json.raw("]").done();
}
