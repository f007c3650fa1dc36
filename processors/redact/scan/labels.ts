/** What a key, or the words before a value, say about that value. */
import { endOfWord, Keywords, unitsOf, Words } from "./keywords.js";
import type { KeyRule } from "./recognizers/keys.js";
import type { NumberRecognizer, Scored } from "./recognizers/types.js";

/** As in Presidio: a context word adds this much, and brings a score to at least the floor. */
const CONTEXT_BOOST = 0.35;
const CONTEXT_FLOOR = 0.4;
const WINDOW = 64;
const REMEMBERED = 8192;
export const MAX_DIGITS = 20;

const KEY_SLOT_BITS = 12;
const KEY_SLOTS = 1 << KEY_SLOT_BITS;
const KEY_SLOT_SIZE = 32;
const DOT = 46;

const list = (words: string) => words.trim().split(/\s+/);
/** Words that may stand between a label and its value. */
const FILLER = list("number numbers num no nr n is was are value raw номер номером это рф физлица организации");
/** Labels of numbers that are nobody's. */
const IMPERSONAL = list(`id ids uuid order invoice tracking ticket sku isbn ean upc imei serial part ref reference
  transaction version ver v build release firmware section oid timestamp ts time created updated ns ms nano nanos seed
  hash size bytes count total amount price balance offset tokens cost costs kernel rev chapter sdk
  заказ заказа артикул накладная трек версия версии версию сумма итого стоит цена п пункт гост`);
/** Keys that mean nothing without the key around them. */
const GENERIC = /^(?:number|num|no|value|val|text|raw|series|home|work|primary|номер|серия)?$/;

/** What a keyword is: a filler, an impersonal label, or the context of these recognizers. */
type Meaning = "filler" | "impersonal" | readonly Scored[];

export class Label {
  /** By count of digits: the recognizers that could accept a number under this label, best first. */
  readonly numbers: NumberRecognizer[][];

  constructor(
    /** Equal for labels that mean the same. */
    readonly id: number,
    readonly rule: KeyRule | undefined,
    readonly generic: boolean,
    private readonly impersonal: boolean,
    /** Those with a context word here, nearest first. */
    private readonly supported: readonly Scored[],
    private readonly threshold: number,
    numbers: readonly NumberRecognizer[],
  ) {
    const rank = (recognizer: Scored) => (supported.includes(recognizer) ? supported.indexOf(recognizer) : 1e3);
    const accepted = numbers
      .filter((recognizer) => this.score(recognizer) > 0)
      .sort((a, b) => Number(rank(a) === 1e3) - Number(rank(b) === 1e3) || b.score - a.score || rank(a) - rank(b));
    this.numbers = Array.from({ length: MAX_DIGITS + 1 }, (_, count) =>
      accepted.filter(({ digits }) => count >= digits[0] && count <= digits[1]),
    );
  }

  /** The recognizer's score here, or 0 if that is under the threshold. */
  score(recognizer: Scored): number {
    let { score } = recognizer;
    if (this.supported.includes(recognizer)) score = Math.max(score + CONTEXT_BOOST, CONTEXT_FLOOR);
    else if (this.impersonal && recognizer.score < 1 && "anchor" in recognizer) score -= CONTEXT_BOOST;
    return score >= this.threshold ? score : 0;
  }

  supports(recognizer: Scored): boolean {
    return this.supported.includes(recognizer);
  }
}

export class Labels {
  readonly none: Label;
  /** For a number that is part of a longer identifier. */
  readonly impersonal: Label;
  private readonly byMeaning = new Map<string, Label>();
  /** Direct-mapped, so that a key in a text is looked up with no string made for it. */
  private readonly keyLabels = new Array<Label | undefined>(KEY_SLOTS).fill(undefined);
  /** For each slot, the key's length and then its units. */
  private readonly keyUnits = new Uint16Array(KEY_SLOTS * KEY_SLOT_SIZE);
  private readonly keywords = new Keywords<Meaning>().add(FILLER, "filler").add(IMPERSONAL, "impersonal");
  private readonly words = new Words();
  private readonly anyRule: RegExp;
  private nextId = 0;

  constructor(
    private readonly recognizers: readonly Scored[],
    private readonly numbers: readonly NumberRecognizer[],
    private readonly rules: readonly KeyRule[],
    private readonly threshold: number,
  ) {
    for (const words of new Set(recognizers.map(({ context }) => context))) {
      if (words)
        this.keywords.add(
          words,
          recognizers.filter(({ context }) => context === words),
        );
    }
    this.anyRule = new RegExp(rules.map(({ key }) => key.source).join("|"));
    this.none = this.intern(undefined, false, false, []);
    this.impersonal = this.intern(undefined, false, true, []);
  }

  /** For a JSON key, a variable, a column or an attribute name. */
  ofKey(key: string): Label {
    const units = unitsOf(key.slice(-2 * WINDOW));
    return this.ofKeyAt(units, 0, units.length);
  }

  ofKeyAt(units: Uint16Array, start: number, end: number): Label {
    const length = end - start;
    if (length >= KEY_SLOT_SIZE || length === 0) return this.ofNewKey(units, start, end);
    const { keyUnits } = this;
    const ends = (units[start] as number) ^ ((units[end - 1] as number) << 8) ^ (length << 24);
    const middle = (units[start + (length >> 1)] as number) ^ ((units[start + (length >> 2)] as number) << 16);
    const slot = (Math.imul(ends, 0x9e3779b1) ^ Math.imul(middle, 0x85ebca6b)) >>> (32 - KEY_SLOT_BITS);
    const base = slot * KEY_SLOT_SIZE;
    let same = keyUnits[base] === length ? 0 : -1;
    while (same >= 0 && same < length && keyUnits[base + 1 + same] === units[start + same]) same++;
    if (same !== length) {
      keyUnits[base] = length;
      for (let at = 0; at < length; at++) keyUnits[base + 1 + at] = units[start + at] as number;
      this.keyLabels[slot] = this.ofNewKey(units, start, end);
    }
    return this.keyLabels[slot] as Label;
  }

  /** For the text before `start`. */
  before(units: Uint16Array, start: number): Label {
    return this.ofWords(this.words.read(units, Math.max(0, start - WINDOW), start, true), undefined, false);
  }

  /** A rule sees the whole of a dotted key. Context words count in its last part, or the last two if that is generic. */
  private ofNewKey(units: Uint16Array, start: number, end: number): Label {
    const { words } = this;
    const partBefore = (limit: number) => {
      let at = limit;
      while (at > start && units[at - 1] !== DOT) at--;
      return at;
    };
    const whole = words.read(units, start, end, false).toString();
    const rule = this.anyRule.test(whole) ? this.rules.find((rule) => rule.key.test(whole)) : undefined;
    const last = partBefore(end);
    if (last === start) return this.ofWords(words, rule, GENERIC.test(whole));
    const generic = GENERIC.test(words.read(units, last, end, false).toString());
    return this.ofWords(generic ? words.read(units, partBefore(last - 1), end, false) : words, rule, false);
  }

  private ofWords(words: Words, rule: KeyRule | undefined, generic: boolean): Label {
    const found: [recognizers: readonly Scored[], end: number][] = [];
    let impersonalEnd = -1;
    let fillerEnd = 0;
    const note = (meaning: Meaning, end: number) => {
      if (meaning === "filler") fillerEnd = end;
      else if (meaning === "impersonal") impersonalEnd = end;
      else found.unshift([meaning, end]);
    };
    /** From here on there are only fillers. */
    let tail = 0;
    for (let start = 0; start < words.length; ) {
      this.keywords.match(words, start, note);
      start = endOfWord(words.units, start);
      if (fillerEnd !== start) tail = start;
    }
    const impersonal = impersonalEnd >= tail && !words.closed;
    if (!rule && !generic && found.length === 0) return impersonal ? this.impersonal : this.none;
    const supported: Scored[] = [];
    for (const [recognizers, end] of found) {
      for (const recognizer of recognizers) {
        const counts = end >= tail || !(recognizer.labelled || (impersonal && "anchor" in recognizer));
        if (counts && !supported.includes(recognizer)) supported.push(recognizer);
      }
    }
    return this.intern(rule, generic, impersonal, supported);
  }

  private intern(rule: KeyRule | undefined, generic: boolean, impersonal: boolean, supported: Scored[]): Label {
    let meaning = String.fromCharCode(rule ? this.rules.indexOf(rule) + 1 : 0, +generic, +impersonal);
    for (const recognizer of supported) meaning += String.fromCharCode(this.recognizers.indexOf(recognizer));
    let label = this.byMeaning.get(meaning);
    if (!label) {
      label = new Label(this.nextId++, rule, generic, impersonal, supported, this.threshold, this.numbers);
      if (this.byMeaning.size >= REMEMBERED) this.byMeaning.clear();
      this.byMeaning.set(meaning, label);
    }
    return label;
  }
}
