/** Agents resend their whole history, of which a detector needs only the two ends. */
import { parseJson } from "./json.js";
import { type Message, textOf } from "./step.js";

/** The part of the input that is wanted. A reader may skip the rest, or return it all. */
export type Excerpt = "instructions" | "latest";

export const isInstruction = ({ role }: Message): boolean => role === "system" || role === "developer";

export function latestOf(messages: readonly Message[]): readonly Message[] {
  const start = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.slice(Math.max(start, 0)).filter((message) => !isInstruction(message));
}

export function instructionsOf(messages: readonly Message[]): string | undefined {
  const end = messages.findIndex((message) => !isInstruction(message));
  return end === 0 ? undefined : textOf(end < 0 ? messages : messages.slice(0, end)) || undefined;
}

const FIRST_TURN = /,?\s*\{"role": ?"(?:user|assistant)"/;

/**
 * The wanted end of a JSON list of messages, or nothing if it cannot be told apart. Quotes within a
 * string are escaped, and a cut at a nested object does not parse, so a false match does no harm.
 */
export function parseExcerpt(json: string, excerpt: Excerpt): unknown {
  if (excerpt === "instructions") {
    const end = json.search(FIRST_TURN);
    return end < 0 ? undefined : parseJson(`${json.slice(0, end)}]`);
  }
  const start = json.lastIndexOf(json.startsWith('[{"role": ') ? '{"role": "assistant"' : '{"role":"assistant"');
  return start < 0 ? undefined : parseJson(`[${json.slice(start)}`);
}
