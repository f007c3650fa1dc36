import { type DialectName, NAMES, PLAIN_CONCEPTS } from "./names.js";
import type { Source } from "./source.js";
import type { Concept, Concepts } from "./step.js";

export type Readers = { readonly [C in Concept]?: (source: Source) => Concepts[C] | undefined };

/** One library family's way of describing steps. */
export interface Dialect {
  readonly name: DialectName;
  /** Keys that prove a span to be GenAI, and in this dialect. */
  readonly marks: RegExp;
  /** Further keys that it may read, on a span that is known to be GenAI. */
  readonly owns?: RegExp;
  /** For a vocabulary that can be written: the keys that are at home in its present form. */
  readonly writes?: RegExp;
  readonly read: Readers;
}

/** Adds a reader for each concept that the dialect only has to name, in `NAMES`. */
export function defineDialect(dialect: Dialect): Dialect {
  const named = PLAIN_CONCEPTS.filter((concept) => NAMES[concept][dialect.name]);
  const plain = named.map((concept) => [concept, (source: Source) => source.field(concept) || undefined]);
  return { ...dialect, read: { ...Object.fromEntries(plain), ...dialect.read } };
}
