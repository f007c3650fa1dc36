import { isDeepStrictEqual } from "node:util";
import { Double, type Span, type SpanEvent, type Value } from "../otlp/index.js";
import type { Dialect } from "./dialect.js";
import { isRecord } from "./json.js";
import { BIT, DIALECTS, GENERAL_KEYS, type KeyInfo } from "./keys.js";
import { NAMES, type Vocabulary } from "./names.js";
import { type Found, hasContentEvents, type Reading, readingOf, unlessTooDeep } from "./reading.js";
import { type Source, toAmount } from "./source.js";
import type { Activity, Concept, Concepts } from "./step.js";
import { CORRECTED, inclusiveUsage, totalOf } from "./usage.js";
import { isVaguer } from "./values.js";
import { Draft, type Writer } from "./writers/draft.js";
import { genAiWriter } from "./writers/gen-ai.js";
import { openInferenceWriter } from "./writers/openinference.js";
import { traceloopWriter } from "./writers/traceloop.js";

export interface TranslateOptions {
  readonly keepSource?: boolean;
  /** By instrumentation scope: whether its input count leaves cached tokens out. */
  readonly excludesCache?: ReadonlyMap<string, boolean>;
}

interface Target {
  readonly name: Vocabulary;
  readonly bit: number;
  readonly dialect: Dialect;
  readonly writer: Writer;
  readonly concepts: readonly Concept[];
}

function target(name: Vocabulary, writer: Writer): Target {
  const dialect = DIALECTS.find((candidate) => candidate.name === name) as Dialect;
  return { name, bit: BIT[name], dialect, writer, concepts: Object.keys(writer) as Concept[] };
}

const TARGETS: Readonly<Record<Vocabulary, Target>> = {
  gen_ai: target("gen_ai", genAiWriter),
  openinference: target("openinference", openInferenceWriter),
  traceloop: target("traceloop", traceloopWriter),
};

/**
 * Rewrites a GenAI span in a vocabulary. A source key goes only once its value is represented.
 * Returns how many attributes of other vocabularies stay because theirs is not.
 */
export function translate(span: Span, to: Vocabulary, options: TranslateOptions = {}): number {
  let reading = readingOf(span);
  if (reading?.index.hasTokenDetails && correctUsage(span, reading, options)) reading = readingOf(span);
  if (!reading) return 0;
  const goal = TARGETS[to];
  if (!(reading.index.foreign & goal.bit) && !hasContentEvents(span)) return 0;
  // SDKs also stamp their context on the HTTP and database spans that run within a step.
  if (reading.kind === "other" && !reading.find("activity") && !reading.find("input") && !reading.find("usage"))
    return 0;
  const translation = new Translation(span, reading, goal);
  for (const concept of goal.concepts) translation.carry(concept);
  return translation.apply(options.keepSource ?? false);
}

/** Corrects the counts where they stand, so that every copy and every later reader has the same. */
function correctUsage(span: Span, reading: Reading, { excludesCache }: TranslateOptions): boolean {
  const found = reading.find("usage");
  if (!found) return false;
  const stated = excludesCache?.get(span.scope.name);
  const usage = inclusiveUsage(found, stated);
  if (usage === found.value && (stated === undefined || usage === inclusiveUsage(found))) return false;
  const corrections = [
    ["inputTokens", found.value.input, usage.input],
    ["outputTokens", found.value.output, usage.output],
    ["totalTokens", totalOf(found.value), totalOf(usage)],
  ] as const;
  for (const [field, reported, corrected] of corrections)
    for (const key of Object.values(NAMES[field]).flat())
      if (corrected !== undefined && reported !== undefined && toAmount(span.attributes.get(key)) === reported)
        span.attributes.set(key, corrected);
  span.attributes.set(CORRECTED, true);
  return true;
}

/** Concepts that are left as they are once the target has them, whatever another dialect says. */
const LISTS: ReadonlySet<Concept> = new Set(["input", "output", "toolDefinitions", "documents"]);

enum Fate {
  Unread,
  Represented,
  Written,
}

/** One span's way into a vocabulary. Nothing is edited until every concept has been read. */
class Translation {
  private readonly fates: Fate[];
  private readonly drafts: Draft[] = [];
  private readonly replacements: [string, Value][] = [];
  private readonly unlistedKeys = new Map<string, Value>();
  private spentEvents: Set<SpanEvent> | undefined;
  private allPositions: Map<string, number> | undefined;

  constructor(
    private readonly span: Span,
    private readonly reading: Reading,
    private readonly goal: Target,
  ) {
    this.fates = new Array(reading.index.infos.length).fill(Fate.Unread);
  }

  carry<C extends Concept>(concept: C): void {
    const { reading, goal } = this;
    const found = reading.find(concept);
    const value = (concept === "tool" ? reading.toolCall() : (found?.value ?? this.evident(concept))) as
      | Concepts[C]
      | undefined;
    if (value === undefined) return;
    const copies = found ? [found] : [];
    for (const dialect of reading.spoken) {
      const copy = dialect.name !== found?.source.dialect && reading.findIn(dialect, concept);
      if (copy) copies.push(copy);
    }
    const sourced = copies.filter(({ source }) => source.used.length > 0 || source.usedEvents);
    const settled = LISTS.has(concept)
      ? sourced.find(({ source }) => this.isNative(source))
      : concept !== "tool" &&
        (sourced.length > 0 || found?.source.dialect === goal.name) &&
        sourced.every(({ source }) => this.isNative(source)) &&
        found;
    const kept = settled ? settled.value : value;
    const spent = copies.filter((copy) => copy !== settled && isSpent(concept, copy, kept));
    if (settled && spent.length === 0) return;
    const draft = new Draft(goal.name, reading);
    const written = unlessTooDeep(() => {
      goal.writer[concept]?.(kept, draft);
      return settled || this.place(draft, spent);
    });
    if (written && !draft.partial) for (const { source } of spent) this.spend(source, Boolean(settled));
  }

  private evident(concept: Concept): Concepts["activity"] | undefined {
    return concept === "activity" && this.reading.kind !== "other" ? { kind: this.reading.kind } : undefined;
  }

  private isNative({ used, usedEvents, dialect }: Source): boolean {
    const { infos } = this.reading.index;
    if (usedEvents) return dialect === "traceloop" && this.goal.name === dialect;
    return used.every((position) => (infos[position] as KeyInfo).native & this.goal.bit);
  }

  private spend({ used, usedEvents }: Source, sparingNative: boolean): void {
    const { infos } = this.reading.index;
    for (const position of used) {
      if (sparingNative && (infos[position] as KeyInfo).native & this.goal.bit) continue;
      if (this.fates[position] === Fate.Unread) this.fates[position] = Fate.Represented;
    }
    if (usedEvents) this.spentEvents = new Set([...(this.spentEvents ?? []), ...usedEvents]);
  }

  /**
   * Takes a draft's keys that the span lacks. A key that it has keeps its value, unless that was
   * read into this very concept. Returns whether the span will then hold all of the draft.
   */
  private place(draft: Draft, spent: readonly Found<Concept>[]): boolean {
    this.drafts.push(draft);
    if (draft.listed && !(this.reading.index.nativeLists & this.goal.bit)) return true;
    const { keys, values } = draft;
    const fresh: number[] = [];
    const replacements: [string, Value][] = [];
    const present: number[] = [];
    let agrees = true;
    keys.forEach((key, at) => {
      const value = values[at] as Value;
      const position = this.positionOf(key, draft.listed);
      const held = position < 0 ? this.unlistedKeys.get(key) : this.span.attributes.valueAt(position);
      if (position >= 0) present.push(position);
      if (held === undefined) fresh.push(at);
      else if (isSame(held, value)) return;
      else if (spent.some(({ source }) => source.used.includes(position))) replacements.push([key, value]);
      else agrees = false;
    });
    const taken = agrees ? fresh : [];
    draft.keep(taken);
    if (!agrees) return false;
    if (!draft.listed)
      for (const [at, key] of draft.keys.entries()) this.unlistedKeys.set(key, draft.values[at] as Value);
    for (const position of present) this.fates[position] = Fate.Written;
    for (const replacement of replacements) this.replacements.push(replacement);
    return true;
  }

  private positionOf(key: string, listed: boolean): number {
    if (!listed && !key.startsWith("gen_ai.prompt.variable.")) return this.reading.index.find(key);
    this.allPositions ??= new Map(this.span.attributes.keys.map((name, position) => [name, position]));
    return this.allPositions.get(key) ?? -1;
  }

  apply(keepSource: boolean): number {
    const { span, fates, goal, spentEvents } = this;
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
    if (spentEvents && !keepSource) span.events = span.events.filter((event) => !spentEvents.has(event));
    for (const { keys, values, events } of this.drafts) {
      for (let at = 0; at < keys.length; at++) attributes.append(keys[at] as string, values[at] as Value);
      for (const { name, attributes: fields } of events ?? []) {
        const event = span.addEvent(name, span.endTime);
        for (const [key, value] of Object.entries(fields)) event.attributes.append(key, value);
      }
    }
    return left;
  }
}

/** Whether a copy of a concept says nothing beyond the value `by`. */
function isSpent<C extends Concept>(concept: C, { value, source }: Found<C>, by: Concepts[C]): boolean {
  if (source.partial) return false;
  if (value === by || (concept === "activity" && isVaguer(value as Activity, by as Activity))) return true;
  return unlessTooDeep(() => covers(by, value)) ?? false;
}

function isSame(held: Value, value: Value): boolean {
  const plain = (either: Value) => (either instanceof Double ? either.value : either);
  return isDeepStrictEqual(plain(held), plain(value));
}

/** Whether `whole` says all that `part` does. */
function covers(whole: unknown, part: unknown): boolean {
  if (part === undefined || whole === part) return true;
  if (Array.isArray(part))
    return Array.isArray(whole) && whole.length === part.length && part.every((item, at) => covers(whole[at], item));
  return isRecord(part) && isRecord(whole) && Object.entries(part).every(([name, field]) => covers(whole[name], field));
}
