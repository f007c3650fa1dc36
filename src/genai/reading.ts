import { type LogRecord, Span } from "../otlp/index.js";
import type { Dialect } from "./dialect.js";
import { type Excerpt, instructionsOf, latestOf } from "./excerpt.js";
import { guardrailOf } from "./guardrail.js";
import { fromStructured, parseJson } from "./json.js";
import { BIT, CLUE_BIT, DIALECTS, KeyIndex } from "./keys.js";
import { eventNameOf, isContentEvent } from "./readers/events.js";
import { Source, type Subject } from "./source.js";
import type { Concept, Concepts, GuardrailVerdict, Message, Step, StepKind, ToolCall, Usage } from "./step.js";
import { knownDocuments, knownMessages, knownText, knownToolCall } from "./unknown.js";
import { inclusiveUsage } from "./usage.js";
import { USUAL_OPERATION } from "./values.js";

/** A concept as one dialect states it, hidden content and all. */
export interface Found<C extends Concept> {
  readonly value: Concepts[C];
  readonly source: Source;
}

const NONE: readonly never[] = [];
const dialectLists: (readonly Dialect[] | undefined)[] = [];

function dialectsIn(set: number): readonly Dialect[] {
  dialectLists[set] ??= DIALECTS.filter(({ name }) => set & BIT[name]);
  return dialectLists[set];
}

export class Reading implements Step, Subject {
  readonly revision: number;
  /** The dialects that may have something to say, in the order they are asked. */
  private readonly spoken: readonly Dialect[];
  private readonly found = new Map<Concept, Found<Concept> | null>();
  private parsed: Map<number, unknown> | undefined;
  private call: ToolCall | undefined;
  private reply: readonly Message[] | undefined;
  private tokens: Usage | undefined;
  private knownKind: StepKind | undefined;

  constructor(
    readonly item: Span | LogRecord,
    readonly index: KeyIndex,
    private readonly marks: number,
  ) {
    this.revision = item.revision;
    this.spoken = dialectsIn(marks | index.owners);
  }

  find<C extends Concept>(concept: C): Found<C> | undefined {
    const needs = CLUE_BIT.get(concept);
    if (needs && !(this.index.clues & needs)) return undefined;
    let found = this.found.get(concept) as Found<C> | null | undefined;
    if (found === undefined) {
      found = this.search(concept) ?? null;
      this.found.set(concept, found);
    }
    return found ?? undefined;
  }

  /** Each dialect's copy, in their order. There is none after a dialect that hid the concept. */
  findAll<C extends Concept>(concept: C): readonly Found<C>[] {
    let copies: readonly Found<C>[] = NONE;
    for (const dialect of this.spoken) {
      const copy = this.findIn(dialect, concept);
      if (copy === null) break;
      if (copy) copies = copies === NONE ? [copy] : [...copies, copy];
    }
    return copies;
  }

  private search<C extends Concept>(concept: C, excerpt?: Excerpt): Found<C> | undefined {
    for (const dialect of this.spoken) {
      const found = this.findIn(dialect, concept, excerpt);
      if (found !== undefined) return found ?? undefined;
    }
    return undefined;
  }

  private inputAround(excerpt: Excerpt): readonly Message[] | undefined {
    return knownMessages(this.search("input", excerpt)?.value);
  }

  /** Null when the dialect says that the concept was hidden. */
  private findIn<C extends Concept>(dialect: Dialect, concept: C, excerpt?: Excerpt): Found<C> | null | undefined {
    const read = dialect.read[concept];
    if (!read) return undefined;
    const source = new Source(this, dialect.name, excerpt);
    const value = unlessTooDeep(read as (source: Source) => Concepts[C] | undefined, source);
    if (value !== undefined) return { value, source };
    return source.hidden ? null : undefined;
  }

  jsonAt(position: number): unknown {
    this.parsed ??= new Map();
    if (!this.parsed.has(position)) {
      const value = this.item.attributes.valueAt(position) ?? null;
      this.parsed.set(position, typeof value === "string" ? parseJson(value) : fromStructured(value));
    }
    return this.parsed.get(position);
  }

  get dialects() {
    return dialectsIn(this.marks).map(({ name }) => name);
  }

  /** A span may have lost its kind to the SDK's attribute limit, or never have had one. */
  get kind(): StepKind {
    if (this.knownKind === undefined) {
      this.knownKind = "other";
      this.knownKind = this.find("activity")?.value.kind ?? this.evidentKind();
    }
    return this.knownKind;
  }

  private evidentKind(): StepKind {
    const { index } = this;
    if (index.find("gen_ai.tool.name") >= 0) return "tool";
    if (index.find("embedding.model_name") >= 0) return "embedding";
    if (index.hasGuardrailSigns) return "guardrail";
    return MODEL_KEYS.some((key) => index.find(key) >= 0) || hasContentEvents(this.item) ? "llm" : "other";
  }

  get operation() {
    return this.find("activity")?.value.operation ?? USUAL_OPERATION[this.kind];
  }
  get model() {
    return this.responseModel ?? this.requestModel;
  }
  get agent() {
    return this.agentName ?? this.workflowName;
  }
  get guardrail(): GuardrailVerdict | undefined {
    return guardrailOf(this.item, this);
  }
  get hasGuardrailSigns() {
    return this.index.hasGuardrailSigns;
  }
  get usage() {
    const found = this.item instanceof Span ? this.find("usage") : undefined;
    this.tokens ??= found && inclusiveUsage(found);
    return this.tokens;
  }
  get input() {
    return knownMessages(this.find("input")?.value);
  }
  get latestInput() {
    const messages = this.inputAround("latest");
    return messages && latestOf(messages);
  }
  get instructions() {
    const messages = this.inputAround("instructions");
    return messages && instructionsOf(messages);
  }
  get output() {
    this.reply ??= knownMessages(this.find("output")?.value);
    return this.reply;
  }
  get tool() {
    return knownToolCall(this.toolCall());
  }

  /** Libraries spread one call over two dialects, and some name the tool only in the span's name. */
  toolCall(copies?: readonly Found<"tool">[]): ToolCall | undefined {
    if (this.call || this.kind !== "tool" || !(this.item instanceof Span)) return this.call;
    let { id, name, arguments: input, result }: ToolCall = {};
    for (const { value } of copies ?? this.findAll("tool")) {
      id ??= value.id;
      name ??= value.name;
      input ??= value.arguments;
      result ??= value.result;
    }
    name ??= this.item.name.replace(/^execute_tool |\.tool$/g, "");
    this.call = { id, name, arguments: input, result };
    return this.call;
  }

  get inputValue() {
    return knownText(this.find("inputValue")?.value);
  }
  get outputValue() {
    return knownText(this.find("outputValue")?.value);
  }
  get documents() {
    return knownDocuments(this.find("documents")?.value);
  }
  get promptTemplate() {
    return knownText(this.find("promptTemplate")?.value);
  }
  get promptVariables() {
    return knownText(this.find("promptVariables")?.value);
  }
  get toolDescription() {
    return knownText(this.find("toolDescription")?.value);
  }
  get memory() {
    const memory = this.find("memory")?.value;
    return memory && { ...memory, query: knownText(memory.query), records: knownText(memory.records) };
  }
  get agentName() {
    return this.find("agentName")?.value;
  }
  get workflowName() {
    return this.find("workflowName")?.value;
  }
  get provider() {
    return this.find("provider")?.value;
  }
  get requestModel() {
    return this.find("requestModel")?.value;
  }
  get responseModel() {
    return this.find("responseModel")?.value;
  }
  get responseId() {
    return this.find("responseId")?.value;
  }
  get parameters() {
    return this.find("parameters")?.value;
  }
  get cost() {
    return this.find("cost")?.value;
  }
  get finishReasons() {
    return this.find("finishReasons")?.value;
  }
  get toolDefinitions() {
    return this.find("toolDefinitions")?.value;
  }
  get promptName() {
    return this.find("promptName")?.value;
  }
  get promptVersion() {
    return this.find("promptVersion")?.value;
  }
  get session() {
    return this.find("session")?.value;
  }
  get user() {
    return this.find("user")?.value;
  }
}

const MODEL_KEYS = ["gen_ai.request.model", "gen_ai.response.model", "llm.model_name", "llm.request.model"];

/** JSON that nests deeper than the stack is content that we cannot read, not a fault of the request. */
export function unlessTooDeep<T, A = void>(work: (argument: A) => T, argument?: A): T | undefined {
  try {
    return work(argument as A);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function hasContentEvents(item: Span | LogRecord): boolean {
  return item instanceof Span
    ? item.events.some(({ name }) => isContentEvent(name))
    : isContentEvent(eventNameOf(item));
}

export function readingOf(item: Span | LogRecord): Reading | undefined {
  if (item.memo instanceof Reading && item.memo.revision === item.revision) return item.memo;
  const index = new KeyIndex(item.attributes);
  const marks = index.marks | (!(index.marks & BIT.gen_ai) && hasContentEvents(item) ? BIT.gen_ai : 0);
  const reading = marks || index.hasGuardrailSigns ? new Reading(item, index, marks) : undefined;
  item.memo = reading;
  return reading;
}

/** The reading of a GenAI span or log record, or nothing for any other. It is kept until the next edit. */
export function stepOf(item: Span | LogRecord): Step | undefined {
  return readingOf(item);
}
