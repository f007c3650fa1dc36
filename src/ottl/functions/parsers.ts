/** Converters that read structure out of a string, and their inverses. */
import { BlockList, isIP } from "node:net";
import type { Value } from "../../otlp/index.js";
import { checkedInt, display } from "../convert.js";
import { pairsOf } from "../entries.js";
import { fail } from "../errors.js";
import { double, expect, mapOf } from "../values.js";
import { count, define, entries, type Library, optional, parameter, text, typed } from "./define.js";

/** What is parsed may become an attribute, and receivers limit how deep those nest. */
const MAX_DEPTH = 24;

/** Every number becomes a double, as in Go. */
function fromJson(json: unknown, depth: number): Value {
  if (typeof json === "number") return double(json);
  if (typeof json !== "object" || json === null) return json as Value;
  if (depth >= MAX_DEPTH) fail(`the JSON nests deeper than ${MAX_DEPTH} levels`);
  if (Array.isArray(json)) return json.map((element) => fromJson(element, depth + 1));
  return mapOf(Object.entries(json).map(([key, value]) => [key, fromJson(value, depth + 1)]));
}

function parseJson(source: string): Value {
  if (!/^\s*[[{]/.test(source)) fail("expected a JSON object or array");
  let json: unknown;
  try {
    json = JSON.parse(source);
  } catch {
    fail("not valid JSON");
  }
  return fromJson(json, 0);
}

const PREFIX_BASES: Readonly<Record<string, number>> = { "0x": 16, "0b": 2, "0o": 8, "0": 8 };

function parseInteger(source: string, givenBase: number): Value {
  const [, sign, prefix = "", digits = ""] =
    (givenBase ? /^([-+]?)()(\w{1,70})$/ : /^([-+]?)(0[xbo]|0(?=.))?(\w{1,70})$/).exec(source.toLowerCase()) ??
    fail("not an integer");
  const base = givenBase || (PREFIX_BASES[prefix] ?? 10);
  let whole = 0n;
  for (const character of givenBase ? digits : digits.replaceAll("_", "")) {
    const digit = Number.parseInt(character, base);
    whole = whole * BigInt(base) + BigInt(Number.isNaN(digit) ? fail("not an integer") : digit);
  }
  return checkedInt(sign === "-" ? -whole : whole) ?? fail("the integer is out of range");
}

/** Splits at each delimiter that is outside quotes, and drops the quotes and empty parts. */
function splitQuoted(source: string, delimiter: string): string[] {
  const parts = [];
  let part = "";
  let quote: string | undefined;
  for (let index = 0; index < source.length; index++) {
    const character = source[index] as string;
    const escaped = source[index - 1] === "\\";
    if (!quote && source.startsWith(delimiter, index)) {
      parts.push(part);
      part = "";
      index += delimiter.length - 1;
    } else if (!escaped && character === quote) quote = undefined;
    else if (!escaped && !quote && (character === '"' || character === "'")) quote = character;
    else part += character;
  }
  return quote ? fail("a quote is not closed") : [...parts, part].filter(Boolean);
}

function parseKeyValue(source: string, delimiter: string, pairDelimiter: string): Value {
  const pairs = splitQuoted(source || fail("the string is empty"), pairDelimiter).map((pair): [string, Value] => {
    const at = pair.indexOf(delimiter);
    return at < 0
      ? fail("a pair has no delimiter")
      : [pair.slice(0, at).trim(), pair.slice(at + delimiter.length).trim()];
  });
  return mapOf(pairs);
}

/** RFC 3986's split. The WHATWG parser would normalise the parts, and refuses a bare path. */
const URI =
  /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:([^/?#]*)@)?(\[[^\]/@]*\]|[^/?#:@]*)(?::(\d*))?(?=[/?#]|$))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

function parseUrl(source: string): Value {
  const [, scheme = "", user, host = "", port, path = "", query, fragment] =
    URI.exec(source || fail("the string is empty")) ?? [];
  const [name, password] = user?.split(/:(.*)/s) ?? [];
  const decoded = (part: string | undefined) => part && decodeURIComponent(part);
  const parts = {
    original: source,
    scheme: scheme.toLowerCase(),
    domain: host.replace(/^\[|\]$/g, ""),
    port: port ? Number(port) : undefined,
    path: decoded(path),
    extension: /\.([^./]+)$/.exec(path)?.[1],
    query: query || undefined,
    fragment: decoded(fragment) || undefined,
    username: decoded(name) || undefined,
    password: decoded(password),
    user_info: decoded(user),
  };
  return mapOf(Object.entries(parts).flatMap(([key, value]) => (value === undefined ? [] : [[`url.${key}`, value]])));
}

const familyOf = (address: string) => (isIP(address) === 4 ? "ipv4" : "ipv6");

const networks = parameter("networks", (datum) => {
  const list = new BlockList();
  for (const network of expect("list", datum)) {
    const [, address = "", bits] = /^(.+)\/(\d{1,3})$/.exec(expect("string", network)) ?? [];
    if (!isIP(address) || Number(bits) > (isIP(address) === 4 ? 32 : 128))
      fail('expected a network such as "10.0.0.0/8"');
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
});

const target = text("target");
const delimiter = (name: string, fallback: string) =>
  optional(
    parameter(name, (datum) => expect("string", datum) || fail(`${name} is empty`)),
    fallback,
  );
const DELIMITERS = [delimiter("delimiter", "="), delimiter("pair_delimiter", " ")] as const;

export const PARSERS: Library = {
  ParseJSON: define([target], parseJson),
  ParseInt: define([target, count("base")], parseInteger),
  ParseKeyValue: define([target, ...DELIMITERS], parseKeyValue),
  ToKeyValueString: define(
    [entries("target"), ...DELIMITERS, optional(typed("bool", "sort_output"))],
    (map, within, between, sorted) => {
      const quoted = (value: Value) => {
        const escaped = display(value).replaceAll('"', '\\"');
        return escaped.includes(within) || escaped.includes(between) ? `"${escaped}"` : escaped;
      };
      const pairs = sorted ? pairsOf(map).sort(([a], [b]) => (a < b ? -1 : 1)) : pairsOf(map);
      return pairs.map((pair) => pair.map(quoted).join(within)).join(between);
    },
  ),
  URL: define([text("uri")], parseUrl),
  IsInCIDR: define([target, networks], (address, list) => isIP(address) > 0 && list.check(address, familyOf(address))),
};
