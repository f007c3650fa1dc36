/** How built-in recognizers are written. */

/** A match that is hidden only next to a context word. */
export const WEAK = 0.1;
/** The same, for one that passed a checksum, and so wins over those that have none. */
export const CHECKED = 0.3;
/** A match that stands alone, unless it is labelled as something else: an order, a version, an id. */
export const LIKELY = 0.6;
export const CERTAIN = 1;

export interface Scored {
  readonly entity: string;
  readonly score: number;
  /** Lower-case words or phrases that raise the score. A final `*` takes any ending. */
  readonly context?: readonly string[] | undefined;
  /** Whether the context word must be the value's own label, and not just close by. */
  readonly labelled?: boolean;
}

/** Judges a run of digits with its separators. */
export interface NumberRecognizer extends Scored {
  readonly anchor: "number";
  /** The fewest and the most digits. */
  readonly digits: readonly [number, number];
  /** Matches the whole candidate. */
  readonly pattern: RegExp;
  valid?(digits: string, text: string): boolean;
  /** The form in which two spellings are equal, if that is not the digits themselves. */
  canonical?(digits: string): string;
}

/**
 * Where a pattern is tried: at an `@` or `:`, at the start of six or more `digits`, of a `code` (a
 * word that mixes digits with other characters) or of a `token` (a word of 15 characters or more),
 * or anywhere in the `text`, which costs a pass of its own.
 */
export type Anchor = "@" | ":" | "digits" | "code" | "token" | "text";

/**
 * These run on V8's engine, so a pattern must look at a bounded stretch, or at a bounded number of
 * words. A value that starts before the anchor captures that part in a lookbehind, as group 1.
 * Without one, a value at a `:` starts after it.
 */
export interface PatternRecognizer extends Scored {
  readonly anchor: Anchor;
  readonly pattern: RegExp;
  /** The form in which two spellings are equal, or nothing if this is no such value. */
  normalize?(match: string): string | undefined;
  /** How much of a match is the value, where the pattern cannot tell. */
  extent?(match: string): number;
}

export type BuiltIn = NumberRecognizer | PatternRecognizer;

type NumberFormat = Omit<NumberRecognizer, "anchor" | "entity">;

/** The ways to write one kind of number. `shared` holds what they have in common. */
export function numbers<Shared extends Partial<NumberFormat>>(
  entity: string,
  shared: Shared,
  ...formats: (Omit<NumberFormat, keyof Shared> & Partial<NumberFormat>)[]
): NumberRecognizer[] {
  return formats.map((format) => ({ anchor: "number", entity, ...shared, ...format }) as NumberRecognizer);
}

export const ANY_GROUPS = /^\d+(?:[ .-]\d+)*$/;
export const BARE = /^\d+$/;

export const digitsOf = (text: string): string => text.replace(/\D/g, "");
export const compact = (text: string): string => text.replace(/[ .:-]/g, "").toUpperCase();
