import type { Attributes, Value, ValueMap } from "../otlp/index.js";
import { fail } from "./errors.js";
import { type Datum, expect, is, mapOf, mismatch } from "./values.js";

/** A map that is edited in place: attributes, the cache, or a copy of a map value. */
export type Entries = Pick<Attributes, "keys" | "has" | "getExact" | "sizeAt" | "set" | "delete" | "retain">;

export class MapEntries implements Entries {
  private readonly map: Map<string, Value>;

  constructor(initial?: ValueMap) {
    this.map = new Map(initial && Object.entries(initial));
  }

  get keys(): readonly string[] {
    return [...this.map.keys()];
  }

  has(key: string): boolean {
    return this.map.has(key);
  }

  getExact(key: string): Value | undefined {
    return this.map.get(key);
  }

  sizeAt(): number {
    return Number.POSITIVE_INFINITY;
  }

  set(key: string, value: Value): void {
    this.map.set(key, value);
  }

  delete(key: string): void {
    this.map.delete(key);
  }

  retain(keep: (key: string, index: number) => boolean): void {
    for (const [index, key] of this.keys.entries()) if (!keep(key, index)) this.map.delete(key);
  }
}

export function pairsOf(entries: Entries): [string, Value][] {
  return entries.keys.map((key) => [key, entries.getExact(key) ?? null]);
}

export function replaceAll(entries: Entries, pairs: Iterable<readonly [string, Value]>): void {
  entries.retain(() => false);
  for (const [key, value] of pairs) entries.set(key, value);
}

/** Puts what `change` returns in place of each value whose text may be longer than `minBytes`. */
export function changeValues(entries: Entries, change: (value: Value) => Value, minBytes = -1): void {
  const { keys } = entries;
  const due = keys.filter((_, index) => entries.sizeAt(index) > minBytes);
  if (due.length === 0) return;
  // Only the first of a repeated key is read, and setting it is what removes the others.
  const hasRepeats = new Set(keys).size < keys.length;
  for (const key of hasRepeats ? new Set(due) : due) {
    const value = entries.getExact(key) ?? null;
    const changed = change(value);
    if (changed !== value || hasRepeats) entries.set(key, changed);
  }
}

/** What is at `keys` within `datum`, or nothing if a map lacks one of them. */
export function getAt(datum: Datum, keys: readonly Datum[]): Datum | undefined {
  let current: Datum | undefined = datum;
  for (const key of keys) {
    if (is("map", current)) current = current[expect("string", key)];
    else if (is("list", current)) current = current[indexIn(current, key)];
    else mismatch("a map or a list to index", current);
    if (current === undefined) return undefined;
  }
  return current;
}

const MAX_NEW_INDEX = 10_000;

/** A copy of `holder` with `value` at `keys`. Maps and lists are made where there is nothing yet. */
export function withAt(holder: Datum, [key, ...rest]: readonly Datum[], value: Value): Value {
  if (key === undefined) return value;
  if (holder === null) {
    if (typeof key === "string") return mapOf([[key, withAt(null, rest, value)]]);
    const index = Number(expect("int", key));
    if (index < 0 || index > MAX_NEW_INDEX) fail("an index is out of bounds");
    return [...new Array<Value>(index).fill(null), withAt(null, rest, value)];
  }
  if (is("list", holder)) {
    const index = indexIn(holder, key);
    return holder.with(index, withAt(holder[index] ?? null, rest, value));
  }
  if (!is("map", holder)) return mismatch("a map or a list to index", holder);
  const name = expect("string", key);
  return mapOf([...Object.entries(holder), [name, withAt(holder[name] ?? null, rest, value)]]);
}

function indexIn(list: readonly Value[], key: Datum): number {
  const index = Number(expect("int", key));
  return index >= 0 && index < list.length ? index : fail("an index is out of bounds");
}
