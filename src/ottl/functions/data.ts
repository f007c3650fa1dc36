/** Converters of types, lists, maps and ids. */
import { randomUUID } from "node:crypto";
import type { Span, Value } from "../../otlp/index.js";
import { display, toBool, toDouble, toInt } from "../convert.js";
import { getAt, pairsOf } from "../entries.js";
import { fail } from "../errors.js";
import { equal, order } from "../operators.js";
import { type Datum, double, expect, Id, is, mapOf, mismatch, numeric, storable, typeOf } from "../values.js";
import {
  anything,
  choice,
  define,
  entries,
  type Library,
  ofFrame,
  optional,
  type Parameter,
  textLike,
  texts,
  typed,
} from "./define.js";

const target = anything("target");
const list = typed("list", "target");

const conversion = (type: string, convert: (datum: Datum) => Datum | undefined) =>
  define([target], (datum) =>
    datum === null ? null : (convert(datum) ?? fail(`this ${typeOf(datum)} is no ${type}`)),
  );

function sizeOf(datum: Datum): number | undefined {
  if (typeof datum === "string") return Buffer.byteLength(datum);
  if (is("list", datum) || is("bytes", datum)) return datum.length;
  return is("map", datum) ? Object.keys(datum).length : undefined;
}

/** Attributes are counted without being decoded. */
const size: Parameter<number> = {
  name: "target",
  bind({ compile }) {
    const { get, entries } = compile();
    if (entries) return (frame) => entries(frame).keys.length;
    return (frame) => {
      const datum = get(frame);
      return sizeOf(datum) ?? mismatch("a string, a list or a map", datum);
    };
  },
};

/** Those after the first that is not nil are not evaluated. */
const firstPresent: Parameter<Datum> = {
  name: "values",
  bind({ node, compile }) {
    const operands =
      node.type === "list" ? node.elements.map((element) => compile(element)) : fail("expected a list in brackets");
    return (frame) => operands.reduce((found: Datum, operand) => found ?? operand.get(frame), null);
  },
};

function indexOf(within: Datum, sought: Datum): number {
  if (typeof within !== "string") return expect("list", within).findIndex((element) => equal(element, sought));
  return Buffer.from(within).indexOf(expect("string", sought));
}

/** Numbers sort by value, and a mix of scalars as text. Any other list stays as it is. */
function sort(values: Value[], direction: string): Value[] {
  if (values.some((value) => is("list", value) || is("map", value) || is("bytes", value))) return values;
  const key = values.every((value) => numeric(value) !== undefined) ? storable : display;
  return values.toSorted((a, b) => order(key(a), key(b)) * (direction === "desc" ? -1 : 1));
}

function sliceToMap(values: Value[], keyPath?: string[], valuePath: string[] = []): Value {
  const at = (element: Value, path: string[]) => {
    const found = getAt(element, path);
    return found === undefined ? fail("an element lacks the path") : storable(found);
  };
  return mapOf(
    values.map((element, index) => [
      keyPath ? expect("string", at(element, keyPath)) : String(index),
      at(element, valuePath),
    ]),
  );
}

const idOf = (digits: number) =>
  define([target], (datum) => {
    const isRaw = is("bytes", datum) && datum.length * 2 === digits;
    const hex = is("bytes", datum) ? Buffer.from(datum).toString(isRaw ? "hex" : "latin1") : expect("string", datum);
    return hex.length === digits && /^[\da-f]+$/i.test(hex)
      ? new Id(hex.toLowerCase())
      : fail(`expected ${digits / 2} bytes or ${digits} hex digits`);
  });

function uuidV7(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

const TYPE_TESTS = {
  IsString: "string",
  IsInt: "int",
  IsDouble: "double",
  IsBool: "bool",
  IsList: "list",
  IsMap: "map",
} as const;

export const DATA_CONVERTERS: Library = {
  ...Object.fromEntries(
    Object.entries(TYPE_TESTS).map(([name, type]) => [name, define([target], (datum) => is(type, datum))]),
  ),
  IsEmpty: define([target], (datum) => !datum || (sizeOf(datum) ?? numeric(datum)) === 0),
  String: define([textLike("target")], (text) => text),
  Int: conversion("int", toInt),
  Double: conversion("double", toDouble),
  Bool: conversion("bool", toBool),
  Log: define([target], (datum) => {
    const number = Number(numeric(toDouble(datum) ?? null));
    return number > 0 ? double(Math.log(number)) : fail("expected a positive number");
  }),
  Coalesce: define([firstPresent], (datum) => datum),
  Len: define([size], (length) => length),
  Keys: define([entries("target")], (map) => [...map.keys]),
  Values: define([entries("target")], (map) => pairsOf(map).map(([, value]) => value)),
  ContainsValue: define([list, anything("item")], (values, item) => indexOf(values, item) >= 0),
  Index: define([target, anything("value")], indexOf),
  Sort: define([list, optional(choice("order", ["asc", "desc"]), "asc")], sort),
  SliceToMap: define([list, optional(texts("key_path")), optional(texts("value_path"))], sliceToMap),
  TraceID: idOf(32),
  SpanID: idOf(16),
  IsRootSpan: ofFrame(({ item }) => (item as Span).isRoot),
  UUID: ofFrame(() => randomUUID()),
  UUIDv7: ofFrame(uuidV7),
};
