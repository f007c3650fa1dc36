import type { Finding } from "../finding.js";
import {
  classesIn,
  DIGIT,
  is,
  JOINER,
  LATIN,
  MARK,
  matchEnd,
  nextStop,
  QUOTE,
  runEnd,
  SPACE,
  WORD,
} from "./characters.js";
import { CustomPatterns, type CustomRecognizer } from "./custom.js";
import { Decoded } from "./decode.js";
import type { Echoes } from "./echoes.js";
import { add, findKeyed, keyBefore, pairedKey, valueAfter } from "./fields.js";
import { type Label, Labels } from "./labels.js";
import { NumberRun } from "./numbers.js";
import { Patterns } from "./patterns.js";
import type { KeyRule } from "./recognizers/keys.js";
import { type BuiltIn, CERTAIN, type NumberRecognizer, type Scored } from "./recognizers/types.js";
import { type Cell, delimitedTable, headerBefore, insertedTable, type Table } from "./tables.js";

export interface Rules {
  readonly builtIn: readonly BuiltIn[];
  readonly custom: readonly CustomRecognizer[];
  readonly keys: readonly KeyRule[];
  readonly threshold: number;
}

const TOKEN_LENGTH = 15;
const MIN_DIGITS = 6;

/** At the colon of a pseudonym. */
const PSEUDONYM = /(?<=<[A-Z][A-Z\d_]{0,63}):[\da-f]{12}>/y;
/** Base64 of an image or a vector: long, and with both cases and digits from the start. */
const BLOB = /(?<=base64,)[a-zA-Z\d+/]{16,}|(?![a-z/]{12}|.{0,120}[a-z]{3}\/[a-z]{4,20}\/)[a-zA-Z\d+/]{160,}/y;
const UUID = /[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}/y;
const BEFORE_LIST_ITEM = /[\s"',[]{0,64}/y;
/** How a signature labels a phone number, after it. */
const KIND_OF_LINE = /[ -]\(?(?:[Oo]ffice|[Ff]ax|[Mm]obile|[Cc]ell|[Hh]ome|[Ww]ork)\)?(?![ \w])/y;
const UNIT = / (?:bytes|[nm]s|tokens|байт)(?![a-z])/y;
const INSERT = /INSERT INTO [\w.`]{1,80} ?(?=\()|insert into [\w.`]{1,80} ?(?=\()/g;

/**
 * Finds personal data in one pass over a text. The pass stops only at digits, at long words and at
 * a few marks, and tries there just the recognizers that can start there.
 */
export class Scanner {
  readonly labels: Labels;
  private readonly patterns: Record<"at" | "colon" | "digits" | "code" | "token" | "text", Patterns>;
  private readonly custom: CustomPatterns;
  private readonly phone: Label;
  private readonly run = new NumberRun();

  private decoded = new Decoded();
  private findings: Finding[] = [];
  private pseudonyms: number[] = [];
  /** The label of the latest key, and where its value starts. In a list, that moves on with each item. */
  private field: Label;
  private valueStart = 0;
  private inList = false;
  private cells = new Map<number, Cell>();
  private tableEnd = 0;

  constructor(
    { builtIn, custom, keys, threshold }: Rules,
    private readonly echoes?: Echoes,
  ) {
    const numbers = builtIn.filter((recognizer): recognizer is NumberRecognizer => recognizer.anchor === "number");
    this.labels = new Labels([...builtIn, ...custom], numbers, keys, threshold);
    this.field = this.labels.none;
    this.phone = this.labels.ofKey("phone");
    this.custom = new CustomPatterns(custom);
    this.patterns = {
      at: new Patterns(builtIn, "@"),
      colon: new Patterns(builtIn, ":"),
      digits: new Patterns(builtIn, "digits"),
      code: new Patterns(builtIn, "code"),
      token: new Patterns(builtIn, "token"),
      text: new Patterns(builtIn, "text"),
    };
  }

  /** What to hide in a text whose own key has `label`. Findings come in no order, and may overlap. */
  scan(decoded: Decoded, label: Label): Finding[] {
    const { text } = decoded;
    const findings: Finding[] = [];
    this.decoded = decoded;
    this.findings = findings;
    this.field = label;
    this.valueStart = this.tableEnd = 0;
    this.inList = true;
    if (this.pseudonyms.length > 0) this.pseudonyms = [];
    if (this.cells.size > 0) this.cells = new Map();

    if (label.rule && !label.rule.nearby && !/^\s*[{[]\s*["{[]/.test(text))
      add(text, label.rule, 0, text.length, false, findings);
    if (text.length > TOKEN_LENGTH) this.scanWhole(text);
    this.walk();
    if (label === this.labels.none && this.pseudonyms.length === 0) this.echoes?.remember(decoded, findings);
    this.custom.find(decoded, this.judge, findings);
    return this.pseudonyms.length > 0 ? this.outsidePseudonyms(findings) : findings;
  }

  private scanWhole(text: string): void {
    for (let at = 0; at >= 0; ) at = this.try(this.patterns.text, at);
    const insert = text.includes("VALUES") || text.includes(") values") ? matchEnd(INSERT, text, 0) : -1;
    for (let at = insert; at >= 0; at = matchEnd(INSERT, text, Math.max(at, this.tableEnd))) {
      this.noteTable(insertedTable(text, at, this.labels));
    }
    this.tableEnd = 0;
  }

  private walk(): void {
    const { units, text } = this.decoded;
    const { length } = text;
    for (let at = 0; at < length; ) {
      at = nextStop(units, at, length, TOKEN_LENGTH);
      if (at < length) at = is(units, at, MARK) ? this.atMark(at) : this.atWord(at);
    }
  }

  /** These return where the pass goes on. */
  private atMark(at: number): number {
    const { units, text } = this.decoded;
    const mark = units[at];
    if (mark === 10) return this.atLineEnd(at);
    if (mark === 64) return Math.max(at + 1, this.try(this.patterns.at, at));
    if (mark === 58 && !is(units, at - 1, QUOTE)) {
      if (units[at + 13] === 62 && matchEnd(PSEUDONYM, text, at) > 0) {
        this.pseudonyms.push(text.lastIndexOf("<", at), at + 14);
        return at + 14;
      }
      const end = is(units, at + 1, SPACE) ? -1 : this.try(this.patterns.colon, at);
      if (end > 0) return end;
    }
    if (units[at + 1] === mark || (at > 0 && units[at - 1] === mark)) return at + 1;
    const key = keyBefore(units, at, this.labels);
    if (!key) return at + 1;
    const label = (key.generic && pairedKey(text, at, this.labels)) || key;
    const start = valueAfter(units, at);
    if (label === this.labels.none && units[start] === 34 && this.echoes) {
      const end = this.echoes.recall(this.decoded, start + 1, this.findings);
      if (end > 0) return end;
    }
    // The words before a colon in prose may say more than the last three do.
    this.valueStart = label.generic || (mark === 58 && !is(units, at - 1, QUOTE)) ? -1 : start;
    this.field = label;
    this.inList = units[start] === 91;
    if (label.rule && start >= (this.findings.at(-1)?.end ?? 0))
      findKeyed(this.decoded, label.rule, at, start, this.findings);
    return at + 1;
  }

  private atLineEnd(at: number): number {
    const start = at >= this.tableEnd ? headerBefore(this.decoded.units, at) : -1;
    if (start >= 0) this.noteTable(delimitedTable(this.decoded.text, start, this.labels));
    return at + 1;
  }

  private atWord(start: number): number {
    const { units, text } = this.decoded;
    const end = runEnd(units, start, WORD);
    const kinds = classesIn(units, start, end);

    if (kinds & LATIN) {
      const found = Math.max(
        end - start >= TOKEN_LENGTH ? this.atToken(start, end) : -1,
        kinds & DIGIT ? this.try(this.patterns.code, start) : -1,
      );
      if (found > 0) return found;
      if (end - start >= 36 && matchEnd(UUID, text, end - 36) > 0) return end;
      if (end - start >= TOKEN_LENGTH && kinds & DIGIT && !(kinds & JOINER) && matchEnd(BLOB, text, start) > 0)
        return BLOB.lastIndex;
    }
    let at = start;
    while (kinds & DIGIT && at < end) at = is(units, at, DIGIT) ? this.atNumber(at) : at + 1;
    // A run that went on past this word may have stopped inside another, which is then read from its start.
    if (at > end && is(units, at, WORD)) {
      while (at > end && is(units, at - 1, WORD)) at--;
    }
    return Math.max(at, end);
  }

  /** A key may follow a prefix such as `token-` or `KEY_`. */
  private atToken(start: number, end: number): number {
    const { units } = this.decoded;
    let found = this.try(this.patterns.token, start);
    for (let at = start + 1; found < 0 && at < start + 32 && at + 20 <= end; at++) {
      if (is(units, at - 1, JOINER)) found = this.try(this.patterns.token, at);
    }
    return found;
  }

  private atNumber(first: number): number {
    const { run } = this;
    const { units, text } = this.decoded;
    run.read(units, first);
    if (run.dots >= 3) {
      for (let at = first; at < run.end; at++) {
        if (is(units, at, DIGIT) && !is(units, at - 1, DIGIT)) at = Math.max(at, this.try(this.patterns.digits, at));
      }
    } else if (run.digits === MIN_DIGITS) this.try(this.patterns.digits, first);
    if (run.digits < MIN_DIGITS) {
      if (this.inList && this.valueStart > 0 && first - this.valueStart <= 2) this.valueStart = run.end;
      return run.end;
    }

    const label = this.labelOfRun(first);
    run.find(text, label, is(units, first - 1, LATIN), this.findings);
    if (this.inList && label === this.field) this.valueStart = run.end;
    return run.end;
  }

  /** Where nothing before a number tells, what it touches and what follows it may. */
  private labelOfRun(first: number): Label {
    const { run, labels } = this;
    const { units, text } = this.decoded;
    const label = this.labelAt(run.start);
    if (label !== labels.none) return label;
    const continues = units[run.end] === 32 || units[run.end] === 45;
    if (continues && matchEnd(KIND_OF_LINE, text, run.end) > 0) return this.phone;
    const glued = is(units, first - 1, LATIN) || (is(units, first - 1, JOINER) && is(units, first - 2, LATIN | DIGIT));
    return glued || run.isTied(units) || (continues && matchEnd(UNIT, text, run.end) > 0) ? labels.impersonal : label;
  }

  private labelAt(start: number): Label {
    const { text, units } = this.decoded;
    const cell = this.cells.size > 0 ? this.cells.get(start) : undefined;
    if (cell) return cell.label;
    const gap = this.valueStart < 0 ? -1 : start - this.valueStart;
    const isValue =
      gap === 0 ||
      (gap === 1 && !is(units, start - 1, WORD)) ||
      (gap > 0 && gap <= 64 && matchEnd(BEFORE_LIST_ITEM, text, this.valueStart) >= start);
    return isValue && (this.inList || gap <= 1) ? this.field : this.labels.before(units, start);
  }

  private readonly judge = (recognizer: Scored, start: number): number =>
    (recognizer.score >= CERTAIN ? this.labels.none : this.labelAt(start)).score(recognizer);

  /** Returns where the finding ends, or -1. */
  private try(patterns: Patterns, at: number): number {
    const finding = patterns.find(this.decoded.text, at, this.judge);
    if (!finding) return -1;
    this.findings.push(finding);
    return finding.end;
  }

  private noteTable(table: Table | undefined): void {
    if (!table) return;
    this.tableEnd = table.end;
    const personal = table.cells.some(({ label }) => label !== this.labels.impersonal && !label.rule?.nearby);
    for (const cell of table.cells) {
      const { rule } = cell.label;
      this.cells.set(cell.start, cell);
      if (rule && (!rule.nearby || (personal && rule.entity === "PERSON")))
        add(this.decoded.text, rule, cell.start, cell.end, false, this.findings);
    }
  }

  /** Redacting twice changes nothing. */
  private outsidePseudonyms(findings: Finding[]): Finding[] {
    const covered = new Uint8Array(this.decoded.text.length);
    for (let index = 0; index < this.pseudonyms.length; index += 2)
      covered.fill(1, this.pseudonyms[index], this.pseudonyms[index + 1]);
    return findings.filter(({ start, end }) => !(covered[start] && covered[end - 1]));
  }
}
