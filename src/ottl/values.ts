/**
 * What expressions evaluate to. As with `Attributes.getExact`, an int is a whole `number` or a
 * `bigint`, and a double is any other `number` or a `Double`. Lists and maps are never changed in place.
 */
import { Double, type Value, type ValueMap } from "../otlp/index.js";
import { fail } from "./errors.js";

export class Time {
  /** `offset` is that of its zone, in seconds east of UTC. */
  constructor(
    readonly nanos: bigint,
    readonly offset = 0,
  ) {}
}

export class Duration {
  constructor(readonly nanos: bigint) {}
}

/** A trace id or a span id, in lower-case hex of full length. */
export class Id {
  constructor(readonly hex: string) {}
}

export type Int = number | bigint;
export type Datum = Value | Time | Duration | Id;

export interface Types {
  nil: null;
  string: string;
  bool: boolean;
  int: Int;
  double: number | Double;
  bytes: Uint8Array;
  list: Value[];
  map: ValueMap;
  time: Time;
  duration: Duration;
  id: Id;
}
export type TypeName = keyof Types;

export function typeOf(datum: Datum): TypeName {
  if (typeof datum === "string") return "string";
  if (typeof datum === "number") return Number.isInteger(datum) ? "int" : "double";
  if (typeof datum === "bigint") return "int";
  if (typeof datum === "boolean") return "bool";
  if (datum === null) return "nil";
  if (Array.isArray(datum)) return "list";
  if (datum instanceof Double) return "double";
  if (datum instanceof Time) return "time";
  if (datum instanceof Duration) return "duration";
  if (datum instanceof Id) return "id";
  return datum instanceof Uint8Array ? "bytes" : "map";
}

export function is<T extends TypeName>(type: T, datum: Datum): datum is Types[T] {
  return typeOf(datum) === type;
}

export function expect<T extends TypeName>(type: T, datum: Datum): Types[T] {
  return is(type, datum) ? datum : mismatch(type, datum);
}

export function mismatch(expected: string, datum: Datum): never {
  return fail(`expected ${expected} but got ${typeOf(datum)}`);
}

/** Wraps around as a 64-bit integer does. */
export function int(whole: bigint): Int {
  const wrapped = BigInt.asIntN(64, whole);
  const number = Number(wrapped);
  return Number.isSafeInteger(number) ? number : wrapped;
}

export function double(number: number): number | Double {
  return Number.isInteger(number) ? new Double(number) : number;
}

/** The value of an int or a double, and nothing for any other type. */
export function numeric(datum: Datum): Int | undefined {
  if (typeof datum === "number" || typeof datum === "bigint") return datum;
  return datum instanceof Double ? datum.value : undefined;
}

/** The datum as something that an attribute, a list or a map can hold. */
export function storable(datum: Datum): Value {
  if (typeof datum !== "object") return datum;
  if (datum instanceof Id) return fail("an id cannot be stored; use its .string");
  if (datum instanceof Time) return fail("a time cannot be stored; use UnixNano or FormatTime");
  return datum instanceof Duration ? fail("a duration cannot be stored; use Milliseconds or the like") : datum;
}

/** A map with no prototype, so that any key is only a key. */
export function mapOf(entries: Iterable<readonly [string, Value]>): ValueMap {
  const map: ValueMap = Object.create(null);
  for (const [key, value] of entries) map[key] = value;
  return map;
}
