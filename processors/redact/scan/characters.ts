/**
 * Classes of UTF-16 code units, as bits, and the loops over them. The loops live here because V8
 * treats a module's private constants as constants, but loads an exported or imported one at each use.
 */
const BITS = { digit: 1, latin: 2, joiner: 4, foreign: 8, mark: 16, quote: 32, space: 64, dot: 128 } as const;

export const DIGIT = BITS.digit;
export const LATIN = BITS.latin;
/** `_` and `-`, which join the parts of an identifier. */
export const JOINER = BITS.joiner;
/** What the scanner stops at, besides digits. */
export const MARK = BITS.mark;
export const QUOTE = BITS.quote;
export const SPACE = BITS.space;
export const DOT = BITS.dot;
export const WORD = DIGIT | LATIN | JOINER;
export const LETTER = LATIN | BITS.foreign;

const CLASSES = new Uint8Array(0x10000);

for (const [bit, pattern] of [
  [BITS.digit, /\d/],
  [BITS.latin, /[a-zA-Z]/],
  [BITS.joiner, /[_-]/],
  [BITS.foreign, /[\u00c0-\u024f\u0370-\u052f]/],
  [BITS.mark, /[@:=>\n]/],
  [BITS.quote, /["']/],
  [BITS.space, /[ \t\r\n]/],
  [BITS.dot, /\./],
] as const) {
  for (let unit = 0; unit < 0x530; unit++) {
    if (pattern.test(String.fromCharCode(unit))) CLASSES[unit] = (CLASSES[unit] as number) | bit;
  }
}

export function classOf(unit: number): number {
  return CLASSES[unit] as number;
}

/** Whether the unit at `index` is in one of the classes in `mask`. Nothing before the text is. */
export function is(units: Uint16Array, index: number, mask: number): boolean {
  return index >= 0 && ((CLASSES[units[index] as number] as number) & mask) !== 0;
}

/** Where the run of units in `mask` that starts at `start` ends. */
export function runEnd(units: Uint16Array, start: number, mask: number): number {
  let at = start;
  while (((CLASSES[units[at] as number] as number) & mask) !== 0) at++;
  return at;
}

/** Where the run that ends at `end` starts, but not before `limit`. */
export function runStart(units: Uint16Array, end: number, mask: number, limit: number): number {
  let at = end;
  while (at > limit && ((CLASSES[units[at - 1] as number] as number) & mask) !== 0) at--;
  return at;
}

/** All the classes in `[start, end)`. */
export function classesIn(units: Uint16Array, start: number, end: number): number {
  let classes = 0;
  for (let at = start; at < end; at++) classes |= CLASSES[units[at] as number] as number;
  return classes;
}

const STOPS = DIGIT | MARK;
const IN_WORD = WORD;

/** The next mark, or the start of the next word that has a digit or reaches `longWord` units. */
export function nextStop(units: Uint16Array, from: number, end: number, longWord: number): number {
  let wordLength = 0;
  for (let at = from; at < end; at++) {
    const kind = CLASSES[units[at] as number] as number;
    if ((kind & STOPS) !== 0) return kind & IN_WORD ? at - wordLength : at;
    // Without a branch, since the end of a word cannot be predicted.
    wordLength = (wordLength + 1) & ((0 - (kind & IN_WORD)) >> 31);
    if (wordLength === longWord) return at + 1 - longWord;
  }
  return end;
}

/** Where a sticky pattern's match at `index` ends, or -1. */
export function matchEnd(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
