import type { Recognizer } from "agentcol";
import RE2 from "re2";
import { decode } from "./decode.js";

export interface Match {
  readonly entity: string;
  readonly start: number;
  readonly end: number;
  /** The normalised value. */
  readonly value: string;
}

const WORD = /[\p{L}\d_]/u;
const PSEUDONYM = String.raw`<[A-Z_]+:[\da-f]{12}>`;
/** How far past a region a value may reach, when the union's match swallowed its start. */
const OVERHANG = 64;

/** Finds personal data in one pass: a union of all patterns finds regions, and each recognizer is tried there. */
export class Scanner {
  private readonly regions: RE2;
  private readonly suspect: RE2;
  private readonly recognizers: [Recognizer, RE2][];

  constructor(recognizers: readonly Recognizer[]) {
    const union = recognizers.map(({ pattern }) => pattern).join("|");
    this.regions = new RE2(`${PSEUDONYM}|${union}`, "gu");
    this.suspect = new RE2(
      String.raw`${union}|\\u|\\/|%[2-7][\da-fA-F]|[\x{a0}\x{2000}-\x{2015}\x{202f}\x{2212}]`,
      "u",
    );
    this.recognizers = recognizers.map((recognizer) => [recognizer, new RE2(recognizer.pattern, "gu")]);
  }

  /** False if the UTF-8 text surely holds nothing, which is known without decoding it. */
  mayMatch(bytes: Buffer): boolean {
    return this.suspect.test(bytes);
  }

  /** Matches in order and without overlaps, as offsets into `original`. */
  scan(original: string): Match[] {
    const { text, origin } = decode(original);
    const matches: Match[] = [];
    this.regions.lastIndex = 0;
    for (let region = this.regions.exec(text); region; region = this.regions.exec(text)) {
      if (!region[0].startsWith("<"))
        matches.push(...this.examine(text, region.index, region.index + region[0].length));
    }
    const merged: Match[] = [];
    for (const match of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const last = merged.at(-1);
      if (!last || match.start >= last.end) merged.push(match);
      else if (match.end > last.end) merged[merged.length - 1] = { ...last, end: match.end };
    }
    return merged.map((match) => ({ ...match, start: origin(match.start), end: origin(match.end) }));
  }

  private *examine(text: string, from: number, to: number): Iterable<Match> {
    const window = text.slice(from, to + OVERHANG);
    for (const [recognizer, pattern] of this.recognizers) {
      pattern.lastIndex = 0;
      for (let found = pattern.exec(window); found && from + found.index < to; found = pattern.exec(window)) {
        const match = longestValid(recognizer, text, from + found.index, from + found.index + found[0].length);
        if (match) yield match;
        pattern.lastIndex = match ? match.end - from : found.index + (/^[\w-]*/.exec(found[0])?.[0].length || 1);
      }
    }
  }
}

/** A card followed by its expiry date is one run of digits, so shorter candidates are tried too. */
function longestValid(recognizer: Recognizer, text: string, start: number, limit: number): Match | undefined {
  if (WORD.test(text[start - 1] ?? "") || /^\d\.\d/.test(text.slice(Math.max(0, start - 2), start + 1)))
    return undefined;
  for (let end = limit; end > start; end--) {
    if (WORD.test(text[end] ?? "") || text[end - 1] === " ") continue;
    const value = recognizer.normalize(text.slice(start, end));
    if (value !== undefined) return { entity: recognizer.entity, start, end, value };
  }
  return undefined;
}
