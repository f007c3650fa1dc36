/** Runs of digits with their separators: phones, cards and national numbers. */

import type { Finding } from "../finding.js";
import { DIGIT, is, JOINER, LATIN, matchEnd, runEnd } from "./characters.js";
import { type Label, MAX_DIGITS } from "./labels.js";
import { digitsOf } from "./recognizers/types.js";

const SPACE = 32;
const OPEN = 40;
const CLOSE = 41;
const PLUS = 43;
const HYPHEN = 45;
const DOT = 46;
const ZERO = 48;

const EXPIRY = /(?:0[1-9]|1[0-2])(?:2[5-9]|[34]\d)/y;
const EXTENSION = / ?(?:x|ext\.? ?|доб\.? ?)\d{1,5}\b/y;

/**
 * One run, as the chunks between its spaces. A value is one or more whole chunks: a card may be
 * followed by its expiry date, but no value is cut out of `114-9650437-3062905`.
 */
export class NumberRun {
  start = 0;
  end = 0;
  /** In the chunks that could be part of a value. */
  digits = 0;
  /** The most dots in a chunk. */
  dots = 0;
  private count = 0;
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  /** A chunk that can be no part of a value counts as too long. */
  private readonly sizes: number[] = [];

  /** Reads the run whose first digit is at `first`. */
  read(units: Uint16Array, first: number): void {
    let start = first;
    if (start > 0 && units[start - 1] === PLUS && !is(units, start - 2, DIGIT | LATIN)) start--;
    if (start > 0 && units[start - 1] === OPEN && closesSoon(units, first)) start--;
    this.start = start;
    this.count = this.digits = this.dots = 0;
    for (let at = first; ; ) {
      at = this.readChunk(units, start, at);
      this.end = at;
      if (units[at] !== SPACE) return;
      start = units[at + 1] === HYPHEN && units[at + 2] === SPACE ? at + 3 : units[at + 1] === SPACE ? at + 2 : at + 1;
      at = units[start] === OPEN && closesSoon(units, start + 1) ? start + 1 : start;
      if (!is(units, at, DIGIT)) return;
    }
  }

  /** Adds each value in the run to `findings`. `needsSupport` leaves out recognizers with no context word here. */
  find(text: string, label: Label, needsSupport: boolean, findings: Finding[]): void {
    const { sizes } = this;
    let free = 0;
    for (let first = 0; first < this.count; first++) {
      // The middle of a list of like numbers is no place for a value to start.
      if (first > free && sizes[first - 1] === sizes[first] && (sizes[first] as number) < 7) continue;
      let last = first - 1;
      let digits = 0;
      while (last + 1 < this.count && digits + (sizes[last + 1] as number) <= MAX_DIGITS)
        digits += sizes[++last] as number;
      for (; last >= first; digits -= sizes[last--] as number) {
        const finding = this.judge(
          text,
          first,
          last,
          digits,
          label,
          needsSupport || this.listGoesOn(text, first, last),
        );
        if (!finding) continue;
        findings.push(finding);
        first = last;
        free = last + 1;
        break;
      }
    }
  }

  /** Whether a fifth group of four digits follows that is neither a card's expiry date nor the next card. */
  private listGoesOn(text: string, first: number, last: number): boolean {
    if (last - first !== 3 || last + 1 >= this.count || (this.count - first) % 4 === 0) return false;
    const alike = this.sizes.slice(first, last + 2).every((size) => size === 4);
    return alike && matchEnd(EXPIRY, text, this.starts[last + 1] as number) < 0;
  }

  private judge(text: string, first: number, last: number, count: number, label: Label, needsSupport: boolean) {
    const recognizers = label.numbers[count];
    if (!recognizers?.length) return undefined;
    const start = this.starts[first] as number;
    const end = this.ends[last] as number;
    const candidate = text.slice(start, end);
    for (const recognizer of recognizers) {
      if (!recognizer.pattern.test(candidate) || (needsSupport && !label.supports(recognizer))) continue;
      const digits = count === candidate.length ? candidate : digitsOf(candidate);
      if (recognizer.valid?.(digits, candidate) === false) continue;
      const { entity } = recognizer;
      const value = recognizer.canonical?.(digits) ?? digits;
      const extended = entity === "PHONE_NUMBER" ? Math.max(end, matchEnd(EXTENSION, text, end)) : end;
      return { entity, start, end: extended, value, score: label.score(recognizer) };
    }
    return undefined;
  }

  private readChunk(units: Uint16Array, start: number, first: number): number {
    let at = first;
    let size = 0;
    let dots = 0;
    let groups = 0;
    let open = start < first && units[start] === OPEN;
    for (;;) {
      const groupEnd = runEnd(units, at, DIGIT);
      size += groupEnd - at;
      at = groupEnd;
      groups++;
      if (open && units[at] === CLOSE) {
        open = false;
        if (is(units, ++at, DIGIT)) continue;
      }
      const separator = units[at];
      if (separator === OPEN && closesSoon(units, at + 1)) open = true;
      else if (separator !== HYPHEN && separator !== DOT && separator !== PLUS) break;
      if (!is(units, at + 1, DIGIT)) break;
      if (separator === DOT) dots++;
      at++;
    }
    const decimal = dots === 1 && groups === 2;
    // A data frame writes whole numbers with `.0`.
    const whole = decimal && units[at - 1] === ZERO && units[at - 2] === DOT;
    const glued = is(units, at, LATIN) && !(units[at] === 120 && is(units, at + 1, DIGIT));
    const usable = !glued && (whole || !decimal) && !isDate(units, first, at);
    if (whole) size--;
    this.starts[this.count] = start;
    this.ends[this.count] = whole ? at - 2 : at;
    this.sizes[this.count++] = usable ? size : MAX_DIGITS + 1;
    if (usable) this.digits += size;
    if (dots > this.dots) this.dots = dots;
    return at;
  }

  /** Whether a `-` or `_` ties the run to a word after it, as in a UUID or a part number. */
  isTied(units: Uint16Array): boolean {
    return is(units, this.end, JOINER) && is(units, this.end + 1, LATIN);
  }
}

/** Whether an area code and its closing bracket start at `at`. */
function closesSoon(units: Uint16Array, at: number): boolean {
  let end = at;
  while (end < at + 5 && is(units, end, DIGIT)) end++;
  return end > at && units[end] === CLOSE;
}

/** `2027-01-02`. */
function isDate(units: Uint16Array, start: number, end: number): boolean {
  return (
    end - start === 10 && units[start + 4] === HYPHEN && units[start + 7] === HYPHEN && (units[start] as number) <= 50
  );
}
