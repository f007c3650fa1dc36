import { type LogRecord, Span, type SpanEvent } from "../otlp/index.js";
import { Utf8 } from "../otlp/utf8.js";
import { type Excerpt, parseExcerpt } from "./excerpt.js";
import { asText, type Fields, fromStructured, isBlank, parseJson } from "./json.js";
import type { KeyIndex, KeyInfo } from "./keys.js";
import { type DialectName, type Field, NAMES } from "./names.js";
import { HIDDEN, type StepKind } from "./step.js";

/** What the readers of one span share. */
export interface Subject {
  readonly item: Span | LogRecord;
  readonly index: KeyIndex;
  readonly kind: StepKind;
  /** The JSON value of the attribute at a position, parsed once. */
  jsonAt(position: number): unknown;
}

/** The positions of the keys that make one element of a flattened list. */
export type Row = readonly number[];

const NONE: readonly never[] = [];

/** A span as one dialect's reader of one concept sees it. It notes what the reader understood. */
export class Source {
  /** The positions of the attributes that the value was read from. */
  readonly used: number[] = [];
  usedEvents: SpanEvent[] | undefined;
  /** Set when what was used holds more than the value does, and so has to stay. */
  partial = false;
  /** Set when the sender hid this concept, so that no other copy may stand in for it. */
  hidden = false;

  constructor(
    readonly subject: Subject,
    readonly dialect: DialectName,
    readonly excerpt?: Excerpt,
  ) {}

  get kind(): StepKind {
    return this.subject.kind;
  }

  get span(): Span | undefined {
    return this.subject.item instanceof Span ? this.subject.item : undefined;
  }

  get events(): readonly SpanEvent[] {
    return this.span?.events ?? NONE;
  }

  /** Reads without using: the attribute says more than is being taken from it. */
  peek(key: string): unknown {
    const position = this.subject.index.find(key);
    return position < 0 ? undefined : this.valueAt(position);
  }

  peekJson(key: string): unknown {
    const position = this.subject.index.find(key);
    return position < 0 ? undefined : this.subject.jsonAt(position);
  }

  /** The wanted end of a JSON list of messages, if only one end is wanted and it can be cut off. */
  peekExcerpt(key: string): unknown {
    if (!this.excerpt) return undefined;
    const { index, item } = this.subject;
    const json = item.attributes.utf8At(index.find(key)) ?? this.peek(key);
    return typeof json === "string" || json instanceof Utf8 ? parseExcerpt(json, this.excerpt) : undefined;
  }

  has(key: string): boolean {
    return this.subject.index.find(key) >= 0;
  }

  use(key: string): void {
    const position = this.subject.index.find(key);
    if (position >= 0) this.used.push(position);
  }

  useEvent(event: SpanEvent): void {
    this.usedEvents ??= [];
    this.usedEvents.push(event);
  }

  /** A string as it is, and any other value as JSON. */
  text(key: string): string | undefined {
    return this.at(this.subject.index.find(key), asText);
  }

  /** A structured value, or JSON text, as far as `convert` accepts it. */
  json<T>(key: string, convert: (value: unknown, source: Source) => T | undefined): T | undefined {
    const position = this.subject.index.find(key);
    if (position < 0) return undefined;
    const value = this.subject.jsonAt(position);
    if (value === undefined && this.peek(key) === HIDDEN) this.hidden = true;
    const converted = value === undefined ? undefined : convert(value, this);
    if (converted !== undefined) this.used.push(position);
    return converted;
  }

  /** The text under the dialect's name for a field. */
  field(field: Field): string | undefined {
    return this.first(NAMES[field][this.dialect], asText);
  }

  amount(field: Field): number | undefined {
    return this.first(NAMES[field][this.dialect], toAmount);
  }

  /** The first of the keys that `convert` accepts. Later ones that say the same are used too. */
  first<T>(keys: readonly string[] | undefined, convert: (value: unknown) => T | undefined): T | undefined {
    let found: T | undefined;
    for (const key of keys ?? NONE) {
      const value = this.at(this.subject.index.find(key), convert);
      if (found === undefined) found = value;
      else if (value !== undefined && value !== found) this.used.pop();
    }
    return found;
  }

  /** The attributes under a prefix, by the rest of their keys. */
  under(prefix: string): Fields {
    const { keys } = this.subject.item.attributes;
    return Object.fromEntries(
      keys.flatMap((key, at) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), this.at(at, (value) => value)]] : [],
      ),
    );
  }

  /** The elements `list.N.*`, in the order of N. */
  rows(list: string): readonly Row[] {
    const { index } = this.subject;
    const positions = index.listed(list);
    return positions.length === 0 ? NONE : gather(positions, (at) => (index.infos[at] as KeyInfo).index);
  }

  /** The elements `group.M.*` within a row, in the order of M. */
  subrows(row: Row, group: string): readonly Row[] {
    const { infos } = this.subject.index;
    let positions: number[] | undefined;
    for (const at of row) {
      if ((infos[at] as KeyInfo).group !== group) continue;
      positions ??= [];
      positions.push(at);
    }
    return positions ? gather(positions, (at) => (infos[at] as KeyInfo).subindex) : NONE;
  }

  /** The text of a row's own field, or with `group` that of a subrow. */
  cell(row: Row, field: string, group = ""): string | undefined {
    const { infos } = this.subject.index;
    for (const at of row) {
      const info = infos[at] as KeyInfo;
      if (info.field === field && info.group === group) return this.at(at, asText);
    }
    return undefined;
  }

  /** Notes whether an object says anything beyond the fields that its reader knows. */
  expectOnly(fields: Fields, known: ReadonlySet<string>): void {
    for (const name in fields) if (!known.has(name) && !isBlank(fields[name])) this.partial = true;
  }

  private valueAt(position: number): unknown {
    const value = this.subject.item.attributes.valueAt(position) ?? null;
    return typeof value === "string" ? value : fromStructured(value);
  }

  private at<T>(position: number, convert: (value: unknown) => T | undefined): T | undefined {
    if (position < 0) return undefined;
    const converted = convert(this.valueAt(position));
    if (converted !== undefined) this.used.push(position);
    return converted;
  }
}

function gather(positions: readonly number[], indexOf: (position: number) => number): readonly Row[] {
  const rows: number[][] = [];
  let last = -1;
  for (const position of positions) {
    const index = indexOf(position);
    if (index < last)
      return gather(
        positions.toSorted((a, b) => indexOf(a) - indexOf(b)),
        indexOf,
      );
    if (index > last) rows.push([position]);
    else rows[rows.length - 1]?.push(position);
    last = index;
  }
  return rows;
}

/** A count or a price, which some libraries send as text. */
export function toAmount(value: unknown): number | undefined {
  const amount = typeof value === "string" ? parseJson(value) : value;
  return typeof amount === "number" && amount >= 0 && amount < Infinity ? amount : undefined;
}
