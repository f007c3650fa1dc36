/** Finds context words in a short stretch of text, with no string made on the way. */
import { classOf, DIGIT, LETTER } from "./characters.js";

const SPACE = 32;
const MAX_STRETCH = 256;
/** Scripts past Cyrillic have letters too, but no case to fold. */
const isLetter = (unit: number) =>
  (classOf(unit) & LETTER) !== 0 || (unit >= 0x530 && unit < 0x2000) || (unit >= 0x3040 && unit < 0xd800);
const LOWER = Uint16Array.from({ length: 0x530 }, (_, unit) => String.fromCharCode(unit).toLowerCase().charCodeAt(0));

/** `dateOfBirth`, `DATE_OF_BIRTH` and `Date of birth:` all give `date of birth`. */
export function wordsOf(text: string): string {
  return scratch.read(unitsOf(text), 0, text.length, false).toString();
}

export function unitsOf(text: string): Uint16Array {
  const units = new Uint16Array(text.length);
  for (let index = 0; index < text.length; index++) units[index] = text.charCodeAt(index);
  return units;
}

const CLAUSE_ENDS = [...",;!?\n"].map((mark) => mark.charCodeAt(0));
/** Words that join two values under one label. */
const CONNECTORS = new Set(["or", "and", "или", "либо"]);

/** Lower-case words, with a space after each. */
export class Words {
  readonly units = new Uint16Array(2 * MAX_STRETCH + 1);
  length = 0;
  /** Whether a clause or a line ends after the last word, which then is no label of what follows. */
  closed = false;

  /** In `prose`, what stands before an earlier number is that number's label, and is left out. */
  read(source: Uint16Array, start: number, end: number, prose: boolean): this {
    const { units } = this;
    let length = 0;
    let digits = 0;
    let afterNumber = false;
    let lastLength = 0;
    this.closed = false;
    for (let at = Math.max(start, end - MAX_STRETCH); at < end; ) {
      let unit = source[at] as number;
      if (!isLetter(unit)) {
        digits = classOf(unit) & DIGIT ? digits + 1 : 0;
        // A pseudonym ends in `>`, and stands for a number as well.
        afterNumber ||= prose && (digits >= 3 || (unit === 62 && source[at - 13] === 58));
        if (prose && (CLAUSE_ENDS.includes(unit) || (unit === 46 && lastLength > 3))) this.closed = true;
        at++;
        continue;
      }
      const wordStart = length;
      for (
        let small = false;
        at < end && isLetter(unit) && !(small && unit >= 65 && unit <= 90);
        unit = source[++at] ?? 0
      ) {
        small = unit >= 97 && unit <= 122;
        units[length++] = unit < LOWER.length ? (LOWER[unit] as number) : unit;
      }
      lastLength = length - wordStart;
      this.closed = false;
      if (afterNumber && wordStart > 0 && length - wordStart > 1 && !this.isConnector(wordStart, length)) {
        units.copyWithin(0, wordStart, length);
        length -= wordStart;
      }
      units[length++] = SPACE;
      afterNumber = false;
      digits = 0;
    }
    this.length = length;
    return this;
  }

  toString(start = 0, end = this.length - 1): string {
    let text = "";
    for (let at = start; at < end; at++) text += String.fromCharCode(this.units[at] as number);
    return text;
  }

  private isConnector(start: number, end: number): boolean {
    return end - start <= 4 && CONNECTORS.has(this.toString(start, end));
  }
}

const scratch = new Words();

interface Node<T> {
  readonly next: Map<number, Node<T>>;
  readonly meanings: T[];
}

/** A trie of words and phrases. A final `*` takes any ending. */
export class Keywords<T> {
  private readonly root: Node<T> = { next: new Map(), meanings: [] };

  add(keywords: readonly string[], meaning: T): this {
    for (const keyword of keywords) {
      let node = this.root;
      for (const unit of unitsOf(wordsOf(keyword) + (keyword.endsWith("*") ? "" : " "))) {
        const child = node.next.get(unit) ?? { next: new Map(), meanings: [] };
        node.next.set(unit, child);
        node = child;
      }
      node.meanings.push(meaning);
    }
    return this;
  }

  /** Reports each keyword that starts at `start`, with the end of its last word. */
  match({ units, length }: Words, start: number, report: (meaning: T, end: number) => void): void {
    let node: Node<T> | undefined = this.root;
    for (let at = start; at < length; at++) {
      node = node.next.get(units[at] as number);
      if (!node) return;
      for (const meaning of node.meanings) report(meaning, endOfWord(units, at));
    }
  }
}

/** Where the next word starts. */
export function endOfWord(units: Uint16Array, from: number): number {
  let at = from;
  while (units[at] !== SPACE) at++;
  return at + 1;
}
