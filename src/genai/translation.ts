import { isDeepStrictEqual } from "node:util";
import { Double, type Span, type SpanEvent, type Value } from "../otlp/index.js";
import { isRecord } from "./json.js";
import { BIT, GENERAL_KEYS, type KeyInfo } from "./keys.js";
import type { Vocabulary } from "./names.js";
import { movePlainHistory } from "./plain-history.js";
import { type Found, type Reading, unlessTooDeep } from "./reading.js";
import type { Source } from "./source.js";
import type { Activity, Concept, Concepts } from "./step.js";
import { isVaguer } from "./values.js";
import { Draft, type Writer } from "./writers/draft.js";

export interface Target {
  readonly name: Vocabulary;
  readonly bit: number;
  readonly writer: Writer;
  /** Each with the bit of `KeyIndex.clues` without which a span lacks it, if there is one. */
  readonly concepts: readonly { readonly concept: Concept; readonly needs: number }[];
}

/** Concepts that are left as they are once the target has them, whatever another dialect says. */
const LISTS: ReadonlySet<Concept> = new Set(["input", "output", "toolDefinitions", "documents"]);

enum Fate {
  Unread,
  /** Its value is in the target's keys, so it can go. */
  Represented,
  /** It is one of the target's keys. */
  Written,
}

/** One span's way into a vocabulary. Nothing is edited until every concept has been read. */
export class Translation {
  private readonly fates: Fate[];
  private readonly draft: Draft;
  /** Where the draft's keys are that belong to no list. */
  private readonly unlisted: number[] = [];
  private readonly replacements: [string, Value][] = [];
  private spentEvents: Set<SpanEvent> | undefined;
  private allPositions: Map<string, number> | undefined;

  constructor(
    private readonly span: Span,
    private readonly reading: Reading,
    private readonly goal: Target,
  ) {
    this.fates = reading.index.infos.map(() => Fate.Unread);
    this.draft = new Draft(goal.name, reading);
  }

  carry<C extends Concept>(concept: C): void {
    const { draft } = this;
    if (concept === "input" && this.carryPlainHistory()) return;
    const copies = this.reading.findAll(concept);
    const settled = copies.length > 0 ? this.settledAmong(copies, concept) : undefined;
    const value = settled ? settled.value : (this.valueOf(concept, copies) as Concepts[C] | undefined);
    if (value === undefined || (settled && copies.length === 1)) return;
    const spent = copies.filter((copy) => copy !== settled && isSpent(concept, copy, value));
    if (settled && spent.length === 0) return;

    const keysBefore = draft.keys.length;
    const eventsBefore = draft.events.length;
    draft.listed = draft.partial = false;
    // A settled concept is drafted only to learn whether the target can say all of it.
    const drafted = unlessTooDeep(() => this.goal.writer[concept]?.(value, draft) ?? true);
    const placed = drafted && !settled && this.place(keysBefore, spent);
    if (!placed) {
      draft.keys.length = draft.values.length = keysBefore;
      draft.events.length = eventsBefore;
    }
    if ((placed || (drafted && settled)) && !draft.partial) for (const { source } of spent) this.spend(source, !placed);
  }

  private carryPlainHistory(): boolean {
    const moved = movePlainHistory(this.reading, this.draft);
    for (const position of moved ?? []) this.fates[position] = Fate.Represented;
    return moved !== undefined;
  }

  private valueOf(concept: Concept, copies: readonly Found<Concept>[]): Concepts[Concept] | undefined {
    const { reading } = this;
    if (concept === "tool") return reading.toolCall(copies as Found<"tool">[]);
    return (
      copies[0]?.value ?? (concept === "activity" && reading.kind !== "other" ? { kind: reading.kind } : undefined)
    );
  }

  /** The copy that needs no writing, since it is in the target's keys already. */
  private settledAmong<C extends Concept>(copies: readonly Found<C>[], concept: C): Found<C> | undefined {
    if (concept === "tool") return undefined;
    if (LISTS.has(concept)) return copies.find(({ source }) => hasKeys(source) && this.isNative(source));
    const [first] = copies;
    const stated = first?.source.dialect === this.goal.name || copies.some(({ source }) => hasKeys(source));
    return stated && copies.every(({ source }) => this.isNative(source)) ? first : undefined;
  }

  private isNative({ used, usedEvents, dialect }: Source): boolean {
    if (usedEvents) return dialect === "traceloop" && this.goal.name === dialect;
    for (const position of used) if (!this.isNativeAt(position)) return false;
    return true;
  }

  private isNativeAt(position: number): boolean {
    return ((this.reading.index.infos[position] as KeyInfo).native & this.goal.bit) !== 0;
  }

  private spend({ used, usedEvents }: Source, sparingNative: boolean): void {
    for (const position of used)
      if (this.fates[position] === Fate.Unread && !(sparingNative && this.isNativeAt(position)))
        this.fates[position] = Fate.Represented;
    if (usedEvents) this.spentEvents = new Set([...(this.spentEvents ?? []), ...usedEvents]);
  }

  /**
   * Leaves in the draft, from `start` on, only the keys that the span lacks. One that it has keeps
   * its value, unless that was read into this very concept. Returns false if a value then differs.
   */
  private place(start: number, spent: readonly Found<Concept>[]): boolean {
    const { keys, values, listed } = this.draft;
    const { nativeLists, hasVariables } = this.reading.index;
    if (listed && !(nativeLists & this.goal.bit) && !hasVariables) return true;
    const present: number[] = [];
    const replacements: [string, Value][] = [];
    let end = start;
    for (let at = start; at < keys.length; at++) {
      const key = keys[at] as string;
      const value = values[at] as Value;
      const position = this.positionOf(key, listed);
      const held = position < 0 ? this.drafted(key) : this.span.attributes.valueAt(position);
      if (position >= 0) present.push(position);
      if (held === undefined) {
        keys[end] = key;
        values[end++] = value;
      } else if (!isSame(held, value)) {
        if (!spent.some(({ source }) => source.used.includes(position))) return false;
        replacements.push([key, value]);
      }
    }
    if (end < keys.length) keys.length = values.length = end;
    if (!listed) for (let at = start; at < end; at++) this.unlisted.push(at);
    for (const position of present) this.fates[position] = Fate.Written;
    for (const replacement of replacements) this.replacements.push(replacement);
    return true;
  }

  private drafted(key: string): Value | undefined {
    for (const at of this.unlisted) if (this.draft.keys[at] === key) return this.draft.values[at] as Value;
    return undefined;
  }

  private positionOf(key: string, listed: boolean): number {
    if (!listed) return this.reading.index.find(key);
    this.allPositions ??= new Map(this.span.attributes.keys.map((name, position) => [name, position]));
    return this.allPositions.get(key) ?? -1;
  }

  /** Edits the span, and returns how many attributes of other vocabularies were not carried. */
  apply(keepSource: boolean): number {
    const { span, fates, goal, spentEvents, draft } = this;
    const { attributes } = span;
    const { infos, marks } = this.reading.index;
    let left = 0;
    attributes.retain((key, position) => {
      const { foreign, native } = infos[position] as KeyInfo;
      if (fates[position] === Fate.Unread && foreign & goal.bit) left++;
      if (keepSource || fates[position] !== Fate.Represented) return true;
      return foreign === 0 && GENERAL_KEYS.has(key) && (!(marks & BIT.openinference) || (native & goal.bit) !== 0);
    });
    for (const [key, value] of this.replacements) attributes.set(key, value);
    for (let at = 0; at < draft.keys.length; at++)
      attributes.append(draft.keys[at] as string, draft.values[at] as Value);
    if (spentEvents && !keepSource) span.events = span.events.filter((event) => !spentEvents.has(event));
    if (draft.events.length > 0) addEvents(span, draft);
    return left;
  }
}

/** `addEvent` copies the span's list, which is therefore kept empty meanwhile. */
function addEvents(span: Span, { events }: Draft): void {
  const earlier = span.events;
  const added = events.map(({ name, attributes }) => {
    span.events = [];
    const event = span.addEvent(name, span.endTime);
    for (const [key, value] of Object.entries(attributes)) event.attributes.append(key, value);
    return event;
  });
  span.events = [...earlier, ...added];
}

function hasKeys({ used, usedEvents }: Source): boolean {
  return used.length > 0 || usedEvents !== undefined;
}

/** Whether a copy of a concept says nothing beyond the value `by`. */
function isSpent<C extends Concept>(concept: C, { value, source }: Found<C>, by: Concepts[C]): boolean {
  if (source.partial) return false;
  if (value === by || (concept === "activity" && isVaguer(value as Activity, by as Activity))) return true;
  return unlessTooDeep(() => covers(by, value)) ?? false;
}

function isSame(held: Value, value: Value): boolean {
  const plain = (either: Value) => (either instanceof Double ? either.value : either);
  return held === value || isDeepStrictEqual(plain(held), plain(value));
}

/** Whether `whole` says all that `part` does. */
function covers(whole: unknown, part: unknown): boolean {
  if (part === undefined || whole === part) return true;
  if (Array.isArray(part))
    return Array.isArray(whole) && whole.length === part.length && part.every((item, at) => covers(whole[at], item));
  if (!isRecord(part) || !isRecord(whole)) return false;
  for (const name in part) if (!covers(whole[name], part[name])) return false;
  return true;
}
