/** Classes of UTF-16 code units, as bits. */
export const DIGIT = 1;
export const LATIN = 2;
/** `_` and `-`, which join the parts of an identifier. */
export const JOINER = 4;
/** A letter outside ASCII. */
export const FOREIGN = 8;
/** What the scanner stops at, besides digits. */
export const MARK = 16;
export const QUOTE = 32;
export const SPACE = 64;

export const WORD = DIGIT | LATIN | JOINER;
export const LETTER = LATIN | FOREIGN;

export const CLASSES = new Uint8Array(0x10000);

for (const [bit, pattern] of [
  [DIGIT, /\d/],
  [LATIN, /[a-zA-Z]/],
  [JOINER, /[_-]/],
  [FOREIGN, /[\u00c0-\u024f\u0370-\u052f]/],
  [MARK, /[@:=>\n]/],
  [QUOTE, /["']/],
  [SPACE, /[ \t\r\n]/],
] as const) {
  for (let unit = 0; unit < 0x530; unit++) {
    if (pattern.test(String.fromCharCode(unit))) CLASSES[unit] = (CLASSES[unit] as number) | bit;
  }
}

/** Whether the unit at `index` is in one of the classes in `mask`. Nothing before the text is. */
export function is(units: Uint16Array, index: number, mask: number): boolean {
  return index >= 0 && ((CLASSES[units[index] as number] as number) & mask) !== 0;
}

/** Where a sticky pattern's match at `index` ends, or -1. */
export function matchEnd(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
