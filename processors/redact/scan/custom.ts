/** Users' and plugins' recognizers, which run on RE2 so that no pattern can hang the collector. */
import type { Recognizer } from "agentcol";
import RE2 from "re2";
import type { Finding } from "../finding.js";
import { DIGIT, is, LETTER } from "./characters.js";
import type { Decoded } from "./decode.js";
import { withinStrings } from "./json.js";
import type { Scored } from "./recognizers/types.js";

export interface CustomRecognizer extends Scored, Pick<Recognizer, "pattern" | "normalize"> {
  /** Whether a match must not touch a letter or digit. RE2's own `\b` knows only ASCII. */
  readonly wholeWords?: boolean;
}

export class CustomPatterns {
  private readonly union: RE2 | undefined;
  private readonly members: [CustomRecognizer, RE2][];

  constructor(recognizers: readonly CustomRecognizer[]) {
    const unnamed = recognizers.map(({ pattern }) => `(?:${pattern.replace(/(?<!\\)\(\?P?<\w+>/g, "(?:")})`);
    this.union = recognizers.length > 0 ? new RE2(unnamed.join("|"), "mu") : undefined;
    this.members = recognizers.map((recognizer) => [recognizer, new RE2(recognizer.pattern, "dgmu")]);
  }

  find({ text, units }: Decoded, judge: (recognizer: Scored, start: number) => number, out: Finding[]): void {
    if (!this.union) return;
    // RE2 works on UTF-8, and would convert a string's offsets anew for each match.
    const bytes = Buffer.from(text);
    if (!this.union.test(bytes)) return;
    for (const [recognizer, pattern] of this.members) {
      let offset = 0;
      let index = 0;
      const indexOf = (byte: number) => {
        index += bytes.toString("utf8", offset, byte).length;
        offset = byte;
        return index;
      };
      pattern.lastIndex = 0;
      for (let match = pattern.exec(bytes); match; match = pattern.exec(bytes)) {
        const { indices } = match as unknown as RegExpExecArray;
        const [from, to] = indices?.groups?.value ?? indices?.[0] ?? [0, 0];
        if (match[0].length === 0) pattern.lastIndex++;
        if (to <= from) continue;
        const start = indexOf(from);
        const end = indexOf(to);
        if (recognizer.wholeWords && (is(units, start - 1, LETTER | DIGIT) || is(units, end, LETTER | DIGIT))) continue;
        const value = normalize(recognizer, text.slice(start, end));
        const score = value === undefined ? 0 : judge(recognizer, start);
        if (value === undefined || score === 0) continue;
        for (const part of withinStrings(text, { entity: recognizer.entity, start, end, value, score })) out.push(part);
      }
    }
  }
}

/** A plugin that throws must neither refuse the request for ever nor let its match through. */
function normalize(recognizer: CustomRecognizer, match: string): string | undefined {
  try {
    return recognizer.normalize ? recognizer.normalize(match) : match;
  } catch {
    return match;
  }
}
