/** What a key, or the words before a value, say about that value. */
import type { KeyRule } from "./recognizers/keys.js";
import type { NumberRecognizer, Scored } from "./recognizers/types.js";

/** As in Presidio: a context word adds this much, and brings a score to at least the floor. */
const CONTEXT_BOOST = 0.35;
const CONTEXT_FLOOR = 0.4;
const WINDOW = 64;
const REMEMBERED = 8192;
export const MAX_DIGITS = 20;

/** Words that may stand between a label and its value. */
const FILLER =
  "(?: (?:numbers?|num|no|nr|n|is|was|are|on|at|to|value|raw|номер|номером|это|рф|физлица|организации))* $";
const ONLY_FILLER = new RegExp(`^${FILLER}`);
/** Labels of numbers that are nobody's. */
const IMPERSONAL = new RegExp(
  ` (?:ids?|uuid|order|invoice|tracking|ticket|sku|isbn|ean|upc|imei|serial|part|ref|reference|transaction|version|ver|v|build|release|firmware|section|oid|timestamp|ts|time|created|updated|ns|ms|nanos?|seed|hash|size|bytes|count|total|amount|price|balance|offset|tokens|заказа?|артикул|накладная|трек|верси[яию]|сумма|итого)${FILLER}`,
);
/** Keys that mean nothing without the key around them. */
const GENERIC = /^(?:number|num|no|value|val|text|raw|series|home|work|primary|номер|серия)?$/;
/** The last earlier number that words of its own follow. A label before it is not this value's. */
const EARLIER_VALUE = /^.*\d{3}(?=[^\p{L}\d]*(?!(?:or|and|или|и|либо)[^\p{L}])\p{L}{2})/su;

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
  private readonly byKey = new Map<string, Label>();
  private readonly contexts: { pattern: RegExp; recognizers: Scored[] }[];
  private readonly anyContext: RegExp;
  private nextId = 0;

  constructor(
    private readonly recognizers: readonly Scored[],
    private readonly numbers: readonly NumberRecognizer[],
    private readonly rules: readonly KeyRule[],
    private readonly threshold: number,
  ) {
    const lists = [...new Set(recognizers.flatMap(({ context }) => (context?.length ? [context] : [])))];
    this.contexts = lists.map((words) => ({
      pattern: new RegExp(`^.*${alternatives(words)}`),
      recognizers: recognizers.filter(({ context }) => context === words),
    }));
    this.anyContext = new RegExp(alternatives([...new Set(lists.flat())]));
    this.none = this.intern(undefined, false, false, []);
    this.impersonal = this.intern(undefined, false, true, []);
  }

  /** For a JSON key, a variable, a column or an attribute name. */
  ofKey(key: string): Label {
    const known = this.byKey.get(key);
    if (known) return known;
    const path = key
      .slice(-2 * WINDOW)
      .split(".")
      .map(wordsOf)
      .filter(Boolean);
    const generic = GENERIC.test(path.at(-1) ?? "");
    const whole = path.join(" ");
    const rule = this.rules.find((rule) => rule.key.test(whole));
    const label = this.ofWords(path.slice(generic ? -2 : -1).join(" "), rule, generic && path.length < 2);
    if (this.byKey.size >= REMEMBERED) this.byKey.clear();
    // A copy, since a slice would keep the whole text around it alive.
    if (key.length <= 2 * WINDOW) this.byKey.set(structuredClone(key), label);
    return label;
  }

  /** For the text before `start`. */
  before(text: string, start: number): Label {
    const window = text.slice(Math.max(0, start - WINDOW), start).replace(/<[A-Z_]+:[\da-f]+>/g, "000");
    return this.ofWords(wordsOf(window.replace(EARLIER_VALUE, "")), undefined, false);
  }

  private ofWords(words: string, rule: KeyRule | undefined, generic: boolean): Label {
    const padded = ` ${words} `;
    const impersonal = IMPERSONAL.test(padded);
    const found: [end: number, Scored][] = [];
    for (const { pattern, recognizers } of this.anyContext.test(padded) ? this.contexts : []) {
      const end = pattern.exec(padded)?.[0].length;
      if (end === undefined) continue;
      const adjacent = ONLY_FILLER.test(padded.slice(end));
      for (const recognizer of recognizers) {
        const builtIn = "anchor" in recognizer;
        if (adjacent || !(recognizer.labelled || (impersonal && builtIn))) found.push([end, recognizer]);
      }
    }
    if (!rule && !generic && found.length === 0) return impersonal ? this.impersonal : this.none;
    const supported = found.sort(([a], [b]) => b - a).map(([, recognizer]) => recognizer);
    return this.intern(rule, generic, impersonal, supported);
  }

  private intern(rule: KeyRule | undefined, generic: boolean, impersonal: boolean, supported: Scored[]): Label {
    const indexes = supported.map((recognizer) => this.recognizers.indexOf(recognizer));
    const meaning = [rule && this.rules.indexOf(rule), generic, impersonal, ...indexes].join();
    let label = this.byMeaning.get(meaning);
    if (!label) {
      label = new Label(this.nextId++, rule, generic, impersonal, supported, this.threshold, this.numbers);
      if (this.byMeaning.size >= REMEMBERED) this.byMeaning.clear();
      this.byMeaning.set(meaning, label);
    }
    return label;
  }
}

/** `dateOfBirth`, `DATE_OF_BIRTH` and `Date of birth:` all give `date of birth`. */
export function wordsOf(text: string): string {
  return text
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .toLowerCase()
    .replace(/[^a-z\u00c0-\u1fff\u3040-\ud7ff]+/g, " ")
    .trim();
}

function alternatives(words: readonly string[]): string {
  return ` (?:${words.map((word) => wordsOf(word) + (word.endsWith("*") ? "[^ ]*" : "")).join("|")})(?= )`;
}
