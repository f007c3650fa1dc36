import { Double, type Utf8, type Value, type ValueMap } from "../../otlp/index.js";
import { unquote } from "../json.js";
import { type DialectName, type Field, NAMES, PARAMETERS, PLAIN_CONCEPTS, type Vocabulary } from "../names.js";
import {
  type Concept,
  type Concepts,
  isModelCall,
  type Parameters,
  type Step,
  type ToolCall,
  type Usage,
} from "../step.js";
import { totalOf, USAGE_FIELDS } from "../usage.js";

/** The attributes and events to add to a span. A writer adds those of one concept. */
export class Draft {
  readonly keys: string[] = [];
  readonly values: (Value | Utf8)[] = [];
  /** Whether the concept's keys belong to a flattened list. */
  listed = false;
  readonly events: { readonly name: string; readonly attributes: ValueMap }[] = [];
  /** Set when the target cannot say all of the value, so that its source has to stay. */
  partial = false;

  constructor(
    readonly target: Vocabulary,
    readonly step: Step,
  ) {}

  /** An unknown value is left out. */
  set(key: string, value: Value | Utf8 | undefined): void {
    if (value === undefined) return;
    this.keys.push(key);
    this.values.push(value);
  }

  /** Writes under the target's name for a field. */
  field(field: Field, value: Value | undefined, dialect: DialectName = this.target): void {
    const key = NAMES[field][dialect]?.[0];
    if (key) this.set(key, value);
    else if (value !== undefined) this.partial = true;
  }
}

/** How a vocabulary writes each concept that it has. */
export type Writer = { readonly [C in Concept]?: (value: Concepts[C], draft: Draft) => void };

/** Adds a writer for each concept that the vocabulary only has to name, in `NAMES`. */
export function defineWriter(target: Vocabulary, writer: Writer): Writer {
  const named = PLAIN_CONCEPTS.filter((concept) => NAMES[concept][target]);
  const plain = named.map((concept) => [concept, (value: string, draft: Draft) => draft.field(concept, value)]);
  return {
    ...Object.fromEntries(plain),
    cost: (cost, draft) => draft.field("cost", new Double(cost)),
    usage: writeUsage,
    ...writer,
  };
}

/**
 * Backends of the flattened vocabularies add up every span's tokens, so there an agent's repeat of
 * its children's goes under names that nothing sums.
 */
function writeUsage(usage: Usage, draft: Draft): void {
  const isGenAi = draft.target === "gen_ai";
  const names = isGenAi || isModelCall(draft.step) ? draft.target : "logfire";
  for (const [name, field] of USAGE_FIELDS) draft.field(field, usage[name], names);
  if (!isGenAi && names === draft.target) draft.field("totalTokens", totalOf(usage));
}

export function writeParameters(parameters: Parameters, draft: Draft): void {
  for (const [name, value] of Object.entries(parameters)) {
    const names = PARAMETERS.get(name);
    const key = names?.[draft.target]?.[0];
    if (key) draft.set(key, names.isDouble && typeof value === "number" ? new Double(value) : value);
  }
}

export function writeToolCall(call: ToolCall, draft: Draft): void {
  draft.field("toolName", call.name);
  draft.field("toolCallId", call.id);
  draft.field("toolArguments", protectQuotes(call.arguments));
  draft.field("toolResult", protectQuotes(call.result));
}

/** Readers take JSON quotes off these values, so a text that has its own gets another pair. */
export function protectQuotes(text: string | undefined): string | undefined {
  return text !== undefined && unquote(text) !== text ? JSON.stringify(text) : text;
}

const CACHED_INDICES = 256;
const CACHED_SUBINDICES = 8;

/** The keys of one field of a flattened list, each spelled once. `pattern` has a `#` for each index. */
export function listKey(pattern: string): (index: number, subindex?: number) => string {
  const [head, middle, tail] = pattern.split("#");
  const spell = (index: number, subindex: number) =>
    `${head}${index}${middle}${tail === undefined ? "" : subindex + tail}`;
  const cached = new Array<string | undefined>(CACHED_INDICES * CACHED_SUBINDICES);
  return (index, subindex = 0) => {
    if (index >= CACHED_INDICES || subindex >= CACHED_SUBINDICES) return spell(index, subindex);
    const slot = subindex * CACHED_INDICES + index;
    cached[slot] ??= spell(index, subindex);
    return cached[slot];
  };
}
