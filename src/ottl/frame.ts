import type { Item, Metadata, SpanEvent } from "../otlp/index.js";
import type { Entries } from "./entries.js";
import type { Datum } from "./values.js";

export type ContextName = "resource" | "scope" | "span" | "spanevent" | "log";

/** What an expression is evaluated on. In the resource and scope contexts, any one of their items stands for them. */
export class Frame {
  cache: Entries | undefined = undefined;

  constructor(
    readonly item: Item,
    readonly metadata?: Metadata,
    readonly event?: SpanEvent,
    readonly eventIndex = 0,
  ) {}
}

/** A compiled expression. */
export interface Operand {
  get(frame: Frame): Datum;
  /** Paths that can be written have it. */
  readonly set?: ((frame: Frame, datum: Datum) => void) | undefined;
  /** Paths to a whole map of attributes or to the cache have it, which spares a copy. */
  readonly entries?: (frame: Frame) => Entries;
  /** Its value, if that is the same for every item. */
  readonly constant?: Datum;
}

export const constant = (value: Datum): Operand => ({ get: () => value, constant: value });
