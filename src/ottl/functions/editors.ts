import type { Value } from "../../otlp/index.js";
import { characterStart, display } from "../convert.js";
import { changeValues, type Entries, MapEntries, pairsOf, replaceAll } from "../entries.js";
import { fail, OttlError } from "../errors.js";
import { Pattern } from "../pattern.js";
import { type Datum, Duration, double, expect, Id, is, mapOf, storable, Time, typeOf } from "../values.js";
import {
  type Arguments,
  anything,
  choice,
  count,
  type Definition,
  define,
  entries,
  integer,
  type Library,
  optional,
  type Parameter,
  type Parameters,
  parameter,
  pattern,
  text,
  texts,
  typed,
  writable,
} from "./define.js";
import { STRING_TO_STRING } from "./text.js";

interface Place {
  get(): Datum;
  set(datum: Datum): void;
}

const place: Parameter<Place> = {
  name: "target",
  bind(argument) {
    const { get, set } = writable(argument);
    return (frame) => ({ get: () => get(frame), set: (datum) => set(frame, datum) });
  },
};

/** Attributes and the cache are edited in place. Any other map is copied, edited and set again. */
const mapPlace: Parameter<(edit: (map: Entries) => void) => void> = {
  name: "target",
  bind(argument) {
    const { get, set, entries } = writable(argument);
    if (entries) return (frame) => (edit) => edit(entries(frame));
    return (frame) => (edit) => {
      const copy = new MapEntries(expect("map", get(frame)));
      edit(copy);
      set(frame, mapOf(pairsOf(copy)));
    };
  },
};

function mapEditor<const P extends Parameters>(
  parameters: P,
  body: (map: Entries, ...args: Arguments<P>) => void,
): Definition {
  return define([mapPlace, ...(parameters as Parameters)], (edit, ...args) =>
    edit((map) => body(map, ...(args as Arguments<P>))),
  );
}

type Rewrite = (text: string) => string;

const converter: Parameter<Rewrite> = {
  name: "function",
  bind({ node }) {
    const rewrite = node.type === "symbol" && STRING_TO_STRING.get(node.name);
    if (!rewrite) throw new OttlError(`the function must be one of: ${[...STRING_TO_STRING.keys()].join(", ")}`);
    return () => rewrite;
  },
};

const format = parameter("replacement_format", (datum) => {
  const parts = expect("string", datum).split("%s");
  return parts.length === 2 && !parts.join().includes("%") ? parts : fail("the format must hold one %s and no other %");
});

/** The last parameters of the four `replace_` editors. */
const REPLACEMENT = [text("replacement"), optional(converter), optional(format)] as const;
type Replacement = Arguments<typeof REPLACEMENT>;

const glob = parameter("pattern", (datum) => Pattern.glob(expect("string", datum)));
const keySet = (name: string) =>
  parameter(name, (datum) => new Set(expect("list", datum).map((key) => expect("string", key))));

function finisher(convert?: Rewrite, around = ["", ""]): Rewrite | undefined {
  return convert && ((text) => around.join(convert(text)));
}

function replacingMatches(regex: Pattern, ...[replacement, convert, around]: Replacement): Rewrite {
  return (text) => regex.replace(text, replacement, finisher(convert, around));
}

function replacingWhole(whole: Pattern, ...[replacement, convert, around]: Replacement): Rewrite {
  return (text) => (whole.test(text) ? (finisher(convert, around)?.(replacement) ?? replacement) : text);
}

function rewriteAt(target: Place, rewrite: Rewrite): void {
  const before = target.get();
  const after = typeof before === "string" ? rewrite(before) : before;
  if (after !== before) target.set(after);
}

function rewriteValues(map: Entries, rewrite: Rewrite, minBytes?: number): void {
  changeValues(map, (value) => (typeof value === "string" ? rewrite(value) : value), minBytes);
}

function rewriteKeys(map: Entries, rewrite: Rewrite): void {
  if (map.keys.every((key) => rewrite(key) === key)) return;
  replaceAll(
    map,
    pairsOf(map).map(([key, value]) => [rewrite(key), value]),
  );
}

function truncate(text: string, limit: number, marker: string): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const bytes = Buffer.from(text.slice(0, limit + 1));
  return bytes.toString("utf8", 0, characterStart(bytes, limit - Buffer.byteLength(marker))) + marker;
}

function flatten(map: Entries, prefix: string, maxDepth: number, resolveConflicts: boolean): void {
  const flat = new Map<string, Value>();
  const conflicts = new Map<string, number>();
  function put(key: string, value: Value): void {
    const taken = resolveConflicts && flat.has(key);
    const conflict = conflicts.get(key) ?? 0;
    if (taken) conflicts.set(key, conflict + 1);
    flat.set(taken ? `${key}.${conflict}` : key, value);
  }
  function visit(key: string, value: Value, depth: number): void {
    if (depth < maxDepth && is("map", value)) {
      for (const [name, inner] of Object.entries(value)) visit(key ? `${key}.${name}` : name, inner, depth + 1);
    } else if (depth < maxDepth && is("list", value)) {
      value.forEach((inner, index) => {
        const descends = depth + 1 < maxDepth && (is("map", inner) || is("list", inner));
        if (descends) visit(`${key}.${index}`, inner, depth + 1);
        else put(resolveConflicts ? key : `${key}.${index}`, inner);
      });
    } else put(key, value);
  }
  for (const [key, value] of pairsOf(map)) visit(prefix ? `${prefix}.${key}` : key, value, 0);
  replaceAll(map, flat);
}

function zeroOf(datum: Datum): Datum {
  if (datum instanceof Id) return new Id("0".repeat(datum.hex.length));
  const zeros = {
    nil: null,
    string: "",
    bool: false,
    int: 0,
    double: double(0),
    bytes: Buffer.alloc(0),
    list: [],
    map: mapOf([]),
    time: new Time(0n),
    duration: new Duration(0n),
    id: null,
  };
  return zeros[typeOf(datum)];
}

export const EDITORS: Library = {
  set: define([place, anything("value")], (target, value) => target.set(value)),
  clear: define([place], (target) => target.set(zeroOf(target.get()))),
  append: define([place, optional(anything("value")), optional(typed("list", "values"))], (target, value, values) => {
    if (value === undefined && !values) fail("append needs a value or values");
    const current = storable(target.get());
    const start = is("list", current) ? current : current === null ? [] : [current];
    target.set([...start, ...(value === undefined ? [] : [storable(value)]), ...(values ?? [])]);
  }),
  delete_index: define(
    [place, integer("start_index"), optional(integer("end_index"))],
    (target, start, end = start + 1) => {
      const list = expect("list", target.get());
      if (start < 0 || end < start || end > list.length) fail("an index is out of bounds");
      target.set(list.toSpliced(start, end - start));
    },
  ),

  delete_key: mapEditor([text("key")], (map, key) => map.delete(key)),
  delete_matching_keys: mapEditor([pattern("pattern")], (map, regex) => map.retain((key) => !regex.test(key))),
  keep_keys: mapEditor([keySet("keys")], (map, keys) => map.retain((key) => keys.has(key))),
  keep_matching_keys: mapEditor([pattern("pattern")], (map, regex) => map.retain((key) => regex.test(key))),
  limit: mapEditor([count("limit"), texts("priority_keys")], (map, limit, priority) => {
    if (map.keys.length <= limit) return;
    let room = limit - priority.filter((key) => map.has(key)).length;
    map.retain((key) => priority.includes(key) || room-- > 0);
  }),
  merge_maps: mapEditor(
    [entries("source"), choice("strategy", ["insert", "update", "upsert"])],
    (map, source, strategy) => {
      for (const [key, value] of pairsOf(source)) {
        if (strategy === "upsert" || map.has(key) === (strategy === "update")) map.set(key, value);
      }
    },
  ),
  flatten: mapEditor(
    [
      optional(text("prefix"), ""),
      optional(count("depth", 1), Infinity),
      optional(typed("bool", "resolve_conflicts"), false),
    ],
    flatten,
  ),
  stringify_all: mapEditor([], (map) => changeValues(map, display)),
  // A cut within a character would make the request invalid, so `utf8_safe` is taken but always holds.
  truncate_all: mapEditor(
    [count("limit"), optional(typed("bool", "utf8_safe")), optional(text("truncation_marker"), "")],
    (map, limit, _, marker) => rewriteValues(map, (text) => truncate(text, limit, marker), limit),
  ),

  replace_match: define([place, glob, ...REPLACEMENT], (target, ...how) => rewriteAt(target, replacingWhole(...how))),
  replace_all_matches: mapEditor([glob, ...REPLACEMENT], (map, ...how) => rewriteValues(map, replacingWhole(...how))),
  replace_pattern: define([place, pattern("regex_pattern"), ...REPLACEMENT], (target, ...how) =>
    rewriteAt(target, replacingMatches(...how)),
  ),
  replace_all_patterns: mapEditor(
    [choice("mode", ["key", "value"]), pattern("regex_pattern"), ...REPLACEMENT],
    (map, mode, ...how) => (mode === "key" ? rewriteKeys : rewriteValues)(map, replacingMatches(...how)),
  ),
};
