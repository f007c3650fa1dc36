import { internKey, writeKey } from "./keys.js";
import { TYPES } from "./schema.js";
import type { Output, Wire } from "./wire.js";

/** A double that may be a whole number, which a plain `number` would turn into an integer. */
export class Double {
  constructor(readonly value: number) {}
}

/** An OTLP `AnyValue`. `null` is the empty value; integers past 2^53 are bigints. */
export type Value = string | boolean | number | bigint | Double | Uint8Array | null | Value[] | ValueMap;
export type ValueMap = { [key: string]: Value };

export function isValueMap(value: Value | undefined): value is ValueMap {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Uint8Array || value instanceof Double)
  );
}

const STRING = 1;
const BOOL = 2;
const INT = 3;
const DOUBLE = 4;
const ARRAY = 5;
const MAP = 6;
const BYTES = 7;

/** Reads the length-prefixed `AnyValue` at the wire's position. `exact` keeps whole doubles apart. */
export function readValue(wire: Wire, exact: boolean): Value {
  const end = wire.limit();
  let value: Value = null;
  while (wire.pos < end) {
    const tag = wire.uint32();
    if (tag >>> 3 <= BYTES) value = readMember(wire, tag >>> 3, exact);
    else wire.skipField(tag);
  }
  return value;
}

function readMember(wire: Wire, number: number, exact: boolean): Value {
  switch (number) {
    case STRING:
      return wire.text();
    case BOOL:
      return wire.bool();
    case INT:
      return wire.integer();
    case DOUBLE: {
      const double = wire.double();
      return exact && Number.isInteger(double) ? new Double(double) : double;
    }
    case ARRAY: {
      const list: Value[] = [];
      for (const end = wire.limit(); wire.seek(1, end); ) list.push(readValue(wire, exact));
      return list;
    }
    case MAP: {
      const map: ValueMap = Object.create(null);
      for (const end = wire.limit(); wire.seek(1, end); ) {
        const pair = wire.pos;
        const key = readPairKey(wire);
        map[key] = readPairValue(wire.at(pair), exact);
      }
      return map;
    }
    default:
      return Buffer.from(wire.bytes());
  }
}

/** Reads the key of the length-prefixed `KeyValue` at the wire's position, and moves past the pair. */
export function readPairKey(wire: Wire): string {
  const end = wire.limit();
  const key = wire.seek(1, end) ? internKey(wire) : "";
  wire.pos = end;
  return key;
}

/** Reads the value of the length-prefixed `KeyValue` at the wire's position, and moves past the pair. */
export function readPairValue(wire: Wire, exact: boolean): Value {
  const end = wire.limit();
  const value = wire.seek(2, end) ? readValue(wire, exact) : null;
  wire.pos = end;
  return value;
}

export function writePair(out: Output, number: number, key: string, value: Value): void {
  writeKey(out.open(number, key.length + expectedBytes(value) + 4), key);
  writeValue(out, 2, value);
  out.ldelim();
}

export function writeValue(out: Output, number: number, value: Value): void {
  out.open(number, expectedBytes(value));
  if (typeof value === "string") out.text(STRING, value);
  else if (typeof value === "boolean") member(out, BOOL).bool(value);
  else if (typeof value === "bigint") member(out, INT).integer(value);
  else if (typeof value === "number") {
    if (Number.isSafeInteger(value)) member(out, INT).integer(value);
    else member(out, DOUBLE).double(value);
  } else if (value instanceof Double) member(out, DOUBLE).double(value.value);
  else if (value instanceof Uint8Array) member(out, BYTES).bytes(value);
  else if (Array.isArray(value)) {
    out.open(ARRAY);
    for (const element of value) writeValue(out, 1, element);
    out.ldelim();
  } else if (value !== null) {
    out.open(MAP);
    for (const [key, element] of Object.entries(value)) {
      // A map's keys may be data, and so are not worth remembering.
      writeValue(out.open(1).text(1, key), 2, element);
      out.ldelim();
    }
    out.ldelim();
  }
  out.ldelim();
}

function expectedBytes(value: Value): number {
  return typeof value === "string" ? value.length + 2 : 0;
}

function member(out: Output, number: number): Output {
  out.uint32(TYPES.AnyValue.byNumber[number]?.tag ?? 0);
  return out;
}
