/** What keeps JSON valid, at any depth of nesting, when a part of it is replaced. */

import type { Finding } from "../finding.js";
import { is, matchEnd, SPACE } from "./characters.js";
import type { Decoded } from "./decode.js";

const NUMBER_CHARACTER = /[\d.eE+-]/;
const LITERAL = /^(?:-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)$/;
const AFTER_VALUE = /\s{0,200}[,}\]]/y;
/** Earlier items of a list, back to its bracket or to an item that is not a number. */
const IN_LIST = /(?<=\[\s{0,200}|(?:[["\]}]|null|true|false|[\d.,\s-]{200})[\d.,\s-]{0,200},\s{0,200})/y;
/** A quote, with the structure around it. */
const STRUCTURE = /[\s,:{}[\]]{0,64}"[\s,:{}[\]"]*/g;

export interface Placed extends Finding {
  /** What to put around the replacement, where a bare literal becomes a string. */
  readonly quote?: string;
}

/** Widens each finding that is part of a JSON number to all of it, and says how to quote it. */
export function quoteLiterals(decoded: Decoded, findings: readonly Finding[]): Placed[] {
  const { text, units } = decoded;
  const nesting = new Nesting(decoded);
  const placed: Placed[] = [];
  for (const finding of findings) {
    let { start, end } = finding;
    if (start < (placed.at(-1)?.end ?? 0)) continue;
    while (finding.start - start < 64 && NUMBER_CHARACTER.test(text.charAt(start - 1))) start--;
    while (end - finding.end < 64 && NUMBER_CHARACTER.test(text.charAt(end))) end++;
    let quote: string | undefined;
    if (matchEnd(AFTER_VALUE, text, end) > 0 && LITERAL.test(text.slice(start, end))) {
      let before = start - 1;
      while (is(units, before, SPACE)) before--;
      if (text[before] === ":" && text[before - 1] === '"') quote = nesting.keyQuote(before - 1);
      else if (matchEnd(IN_LIST, text, start) >= 0) quote = nesting.quoteAt(start);
    }
    placed.push(quote ? { ...finding, start, end, quote } : finding);
  }
  return placed;
}

/** Cuts a finding that runs over the end of a JSON string into its parts within strings. */
export function withinStrings(text: string, finding: Finding): Finding[] {
  const found = text.slice(finding.start, finding.end);
  if (!found.includes('"')) return [finding];
  const parts: Finding[] = [];
  let start = finding.start;
  for (const { 0: gap, index } of [...found.matchAll(STRUCTURE), { 0: "", index: found.length }]) {
    const end = finding.start + index;
    if (end > start) parts.push({ ...finding, start, end });
    start = end + gap.length;
  }
  return parts;
}

/** Counts the strings that are open around a place. Ask about places in order. */
class Nesting {
  private depth = 0;
  private position = 0;

  constructor(private readonly decoded: Decoded) {}

  /** How a quote is written that opens a string at `index`. */
  quoteAt(index: number): string {
    const { units } = this.decoded;
    for (; this.position < index; this.position++) {
      if (units[this.position] !== 34) continue;
      const spelling = this.decoded.width(this.position);
      const level = Math.log2(spelling);
      if (Number.isInteger(level) && level <= this.depth) this.depth = level === this.depth ? level + 1 : level;
    }
    return `${"\\".repeat(2 ** this.depth - 1)}"`;
  }

  /** The quote at `index` as it is written, unless it opens a string that merely starts with a colon. */
  keyQuote(index: number): string | undefined {
    return /[\s,:[]/.test(this.decoded.text.charAt(index - 1)) ? this.quoteAt(index + 1) : this.decoded.spelling(index);
  }
}
