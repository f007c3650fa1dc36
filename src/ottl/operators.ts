import { fail } from "./errors.js";
import type { Arithmetic, Comparison } from "./syntax.js";
import { type Datum, Duration, double, Id, int, is, numeric, Time, typeOf } from "./values.js";

/** An int equals the same double. Within lists and maps, types must match too. */
export function equal(a: Datum, b: Datum): boolean {
  if (typeof a === "string" || a === null) return a === b;
  const same = (x: Datum, y: Datum | undefined) => y !== undefined && typeOf(x) === typeOf(y) && equal(x, y);
  if (is("list", a)) return is("list", b) && a.length === b.length && a.every((x, index) => same(x, b[index]));
  if (a instanceof Id) return b instanceof Id && a.hex === b.hex;
  if (!is("map", a)) return order(a, b) === 0;
  const entries = Object.entries(a);
  return is("map", b) && entries.length === Object.keys(b).length && entries.every(([key, x]) => same(x, b[key]));
}

/** Negative, zero or positive; NaN, which fails every comparison, for values that have no order. */
export function order(a: Datum, b: Datum): number {
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN;
  if (typeof a === "string" && typeof b === "string") return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if ((a instanceof Time && b instanceof Time) || (a instanceof Duration && b instanceof Duration))
    return Number(a.nanos - b.nanos);
  return a === null && b === null ? 0 : Number.NaN;
}

export const COMPARE: Readonly<Record<Comparison, (a: Datum, b: Datum) => boolean>> = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
};

/** Two ints give an int, and a double with either gives a double. */
export function calculate(operator: Arithmetic, a: Datum, b: Datum): Datum {
  const x = numeric(a);
  const y = numeric(b);
  if (x === undefined || y === undefined)
    return calculateTime(operator, a, b) ?? fail(`cannot calculate ${typeOf(a)} ${operator} ${typeOf(b)}`);
  if (operator === "/" && y === 0) fail("division by zero");
  if (!is("int", a) || !is("int", b)) return double(apply(operator, Number(x), Number(y)));
  if (typeof x === "number" && typeof y === "number" && operator !== "/") {
    const result = apply(operator, x, y);
    if (Number.isSafeInteger(result)) return result + 0;
  }
  return int(apply(operator, BigInt(x), BigInt(y)));
}

function apply<N extends number | bigint>(operator: Arithmetic, a: N, b: N): N;
function apply(operator: Arithmetic, a: number, b: number): number {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  return operator === "*" ? a * b : a / b;
}

function calculateTime(operator: Arithmetic, a: Datum, b: Datum): Datum | undefined {
  if (operator !== "+" && operator !== "-") return undefined;
  if (b instanceof Duration) {
    if (a instanceof Time) return new Time(apply(operator, a.nanos, b.nanos), a.offset);
    if (a instanceof Duration) return new Duration(apply(operator, a.nanos, b.nanos));
  } else if (b instanceof Time) {
    if (a instanceof Time && operator === "-") return new Duration(a.nanos - b.nanos);
    if (a instanceof Duration && operator === "+") return new Time(a.nanos + b.nanos, b.offset);
  }
  return undefined;
}
