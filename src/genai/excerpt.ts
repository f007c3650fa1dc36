/** Agents resend their whole history, of which a detector needs only the two ends. */
import type { Utf8 } from "../otlp/utf8.js";
import { parseJson, recordsOf } from "./json.js";
import { type Message, textOf } from "./step.js";

/** The part of the input that is wanted. A reader may skip the rest, or return it all. */
export type Excerpt = "instructions" | "latest";

export const isInstruction = ({ role }: { readonly role?: unknown }): boolean =>
  role === "system" || role === "developer";

export function latestOf(messages: readonly Message[]): readonly Message[] {
  const start = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.filter((message, at) => at >= start && !isInstruction(message));
}

export function instructionsOf(messages: readonly Message[]): string | undefined {
  const end = messages.findIndex((message) => !isInstruction(message));
  return end === 0 ? undefined : textOf(end < 0 ? messages : messages.slice(0, end)) || undefined;
}

/** How a message starts in compact JSON, and in Python's. */
const openings = (role: string) => [`{"role":"${role}"`, `{"role": "${role}"`].map((text) => Buffer.from(text));
const [ASSISTANT, USER] = [openings("assistant"), openings("user")];

/** The newest lists' first bytes, up to their first turn's role, and the messages before that turn. */
const heads: { readonly bytes: Buffer; readonly messages: unknown }[] = [];
const MAX_HEADS = 8;
const MAX_HEAD_BYTES = 1 << 18;

/**
 * The wanted end of a JSON list of messages, or nothing if it cannot be told apart. Only that end is
 * decoded. Quotes within a string are escaped, and a cut at a nested object does not parse, so a false
 * match does no harm.
 */
export function parseExcerpt(json: Utf8 | string, excerpt: Excerpt): unknown {
  const bytes = typeof json === "string" ? Buffer.from(json) : json.bytes.subarray(json.start, json.end);
  const style = json.startsWith('[{"role": ') ? 1 : 0;
  if (excerpt === "instructions") return parseHead(bytes, style);
  const start = bytes.lastIndexOf(ASSISTANT[style] as Buffer);
  if (start >= 0) return parseJson(`[${bytes.toString("utf8", start)}`);
  // A first call is most often instructions and one question.
  const question = bytes.indexOf(USER[style] as Buffer);
  return question >= 0 && areInstructions(parseHead(bytes, style))
    ? parseJson(`[${bytes.toString("utf8", question)}`)
    : undefined;
}

function areInstructions(messages: unknown): boolean {
  return recordsOf(messages)?.every(isInstruction) ?? false;
}

/** An agent sends the same instructions with each call, so they are compared rather than parsed again. */
function parseHead(bytes: Buffer, style: number): unknown {
  const known = heads.find(
    ({ bytes: head }) => head.length <= bytes.length && head.compare(bytes, 0, head.length) === 0,
  );
  if (known) return known.messages;

  const [user, assistant] = [USER[style], ASSISTANT[style]] as [Buffer, Buffer];
  const question = bytes.indexOf(user);
  const greeting = (question < 0 ? bytes : bytes.subarray(0, question)).indexOf(assistant);
  const [end, opening] = greeting < 0 ? [question, user] : [greeting, assistant];
  if (end < 0) return undefined;
  const text = bytes.toString("utf8", 0, end).trimEnd();
  const messages = parseJson(`${text.endsWith(",") ? text.slice(0, -1) : text}]`);
  if (end <= MAX_HEAD_BYTES) {
    heads.unshift({ bytes: Buffer.from(bytes.subarray(0, end + opening.length)), messages });
    heads.length = Math.min(heads.length, MAX_HEADS);
  }
  return messages;
}
