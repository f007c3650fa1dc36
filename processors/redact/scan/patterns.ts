import type { Finding } from "../finding.js";
import { matchEnd } from "./characters.js";
import type { Anchor, BuiltIn, PatternRecognizer } from "./recognizers/types.js";

/** The score of a recognizer's match that starts at `start`, or 0 if it is not to be hidden. */
export type Judge = (recognizer: PatternRecognizer, start: number) => number;

/** The built-in patterns of one anchor. Their union goes first, since most places match none. */
export class Patterns {
  private readonly union: RegExp;
  private readonly members: [PatternRecognizer, RegExp][];

  constructor(recognizers: readonly BuiltIn[], anchor: Anchor) {
    const own = recognizers.filter((recognizer): recognizer is PatternRecognizer => recognizer.anchor === anchor);
    const flags = anchor === "text" ? "g" : "y";
    this.union = new RegExp([...new Set(own.map(({ pattern }) => pattern.source))].join("|") || "(?!)", flags);
    this.members = own.map((recognizer) => [recognizer, new RegExp(recognizer.pattern.source, flags)]);
  }

  /** The first recognizer's finding at `at`, or from there on for the anchor `text`. */
  find(text: string, at: number, judge: Judge): Finding | undefined {
    if (matchEnd(this.union, text, at) < 0) return undefined;
    for (const [recognizer, pattern] of this.members) {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (!match) continue;
      const start = match.index - (match[1]?.length ?? (recognizer.anchor === ":" ? -1 : 0));
      const whole = text.slice(start, pattern.lastIndex);
      const found = whole.slice(0, recognizer.extent?.(whole));
      const value = found && (recognizer.normalize ? recognizer.normalize(found) : found);
      const score = value ? judge(recognizer, start) : 0;
      if (value && score > 0) return { entity: recognizer.entity, start, end: start + found.length, value, score };
    }
    return undefined;
  }
}
