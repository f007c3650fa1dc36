/** Keys and their values, in JSON, YAML, code, queries, headers, XML and forms. */

import type { Finding } from "../finding.js";
import { DIGIT, DOT, is, JOINER, LETTER, matchEnd, QUOTE, runEnd, runStart, SPACE } from "./characters.js";
import type { Decoded } from "./decode.js";
import type { Label, Labels } from "./labels.js";
import { type KeyRule, keyedValue } from "./recognizers/keys.js";
import { CERTAIN } from "./recognizers/types.js";

const MAX_KEY = 48;
const KEY_CHARACTER = LETTER | DIGIT | JOINER | DOT;

/** A quote that ends a JSON string, which the text around a key may well be. */
const ENDS_STRING = /"\s{0,64}(?:[,:}\]]|$)/y;
/** The same in code, as in `input('Password: ')`. */
const ENDS_LITERAL = /["'][\s),;]/y;
/** Punctuation belongs to it where more of the word follows, and not the next key. */
const BARE_WORD = /(?:[^\s"'`&,;<\\)}\]]|[&,;)](?=\w)(?![\w.-]{1,48}[=:])){1,512}/y;
const BARE_PHRASE = /(?:[^\n\r\t"`&|;<*\\(){}[\]]{0,199}[^\s"'`&|;<*\\(){}[\],.])/y;
const BARE_HEADER = /[^\n\r"'`\\]{1,4096}/y;
const BARE_NAME =
  /\p{Lu}[\p{L}'’-]{0,40}\.?(?:[ +]\p{Lu}(?:\.|[\p{L}'’-]{0,40})(?![\p{L}:=])){0,3}(?<![\p{Ll}]\.)(?![\p{L}\d_([])/uy;
const BARE_DATE = /\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:\d\d? \p{L}{3,9}|\p{L}{3,9} \d\d?(?:\w\w)?),? \d{4}|\d{4,13}\b/uy;
const JSON_NUMBER = /-?\d{1,64}(?:\.\d{1,64})?(?=\s{0,64}[,}\]]|$)/y;
const AUTH_SCHEME = /(?:Bearer|Basic|Token|OAuth|Api-?Key) /iy;
/** Before the `value` of a pair, as in a list of headers or of a container's variables. */
const PAIR_NAME = /(?<=\b(?:name|key|field)"?: ?"?([\w.-]{1,48})"?,?\s{0,40}"?value"?)/y;

/** The label of the key before the separator at `at`, if there is one. */
export function keyBefore(units: Uint16Array, at: number, labels: Labels): Label | undefined {
  let end = at;
  if (units[at] === 62) {
    // `>` follows a key in `<key>` and in `key => value`, where the `=` has dealt with it.
    const start = runStart(units, at, KEY_CHARACTER, Math.max(0, at - MAX_KEY));
    return start > 0 && units[start - 1] === 60 ? labels.ofKeyAt(units, start, at) : undefined;
  }
  while (end > 0 && at - end < 3 && (units[end - 1] === 32 || units[end - 1] === 42 || units[end - 1] === 93)) end--;
  const quoted = is(units, end - 1, QUOTE);
  if (quoted) end--;
  const limit = Math.max(0, end - MAX_KEY);
  let start = runStart(units, end, KEY_CHARACTER, limit);
  for (
    let spaces = 0;
    spaces < 2 && start > limit && units[start - 1] === 32 && is(units, start - 2, LETTER);
    spaces++
  ) {
    start = runStart(units, start - 1, KEY_CHARACTER, limit);
  }
  return is(units, start, LETTER | JOINER) ? labels.ofKeyAt(units, start, end) : undefined;
}

/** For the key `value`, the label of the name that goes with it. */
export function pairedKey(text: string, at: number, labels: Labels): Label | undefined {
  PAIR_NAME.lastIndex = at;
  const name = PAIR_NAME.exec(text)?.[1];
  return name === undefined ? undefined : labels.ofKey(name);
}

/** Where the value after the separator at `at` starts, its opening quote included. */
export function valueAfter(units: Uint16Array, at: number): number {
  let start = at + 1;
  if (units[start] === (units[at] === 61 ? 62 : 61)) start++;
  if (units[start] === 42 && units[start + 1] === 42 && units[start + 2] === 32) start += 2;
  while (start - at < 32 && (units[start] === 32 || units[start] === 9)) start++;
  return start;
}

/** Adds the value at `start`, or each string of the list there, if `rule` takes it. */
export function findKeyed(decoded: Decoded, rule: KeyRule, separator: number, start: number, out: Finding[]): void {
  const { units, text } = decoded;
  if (rule.nearby && !rule.nearby.test(text.slice(Math.max(0, start - 80), start + 120))) return;
  const quotedKey = is(units, separator - 1, QUOTE);
  // A quote that is not written like the key's may be the end of a string around both.
  const opens = (at: number) =>
    is(units, at, QUOTE) &&
    ((quotedKey && units[at] === units[separator - 1] && decoded.width(at) === decoded.width(separator - 1)) ||
      (matchEnd(ENDS_STRING, text, at) < 0 && matchEnd(ENDS_LITERAL, text, at) < 0));
  if (is(units, start, QUOTE)) {
    if (opens(start)) addQuoted(decoded, rule, start, out);
  } else if (units[start] === 91 && quotedKey) {
    for (let at = runEnd(units, start + 1, SPACE); opens(at); ) {
      at = runEnd(units, Math.min(text.length, addQuoted(decoded, rule, at, out) + 1), SPACE);
      if (units[at] !== 44) break;
      at = runEnd(units, at + 1, SPACE);
    }
  } else if (quotedKey) add(text, rule, start, matchEnd(JSON_NUMBER, text, start), false, out);
  else {
    const end = matchEnd(bareValue(rule), text, start);
    if (end > 0 && !isWordInProse(decoded, rule, separator, start, end)) add(text, rule, start, end, true, out);
  }
}

/** Adds `text[start..end]` if `rule` takes it. A header's scheme stays, so that the token is equal to itself elsewhere. */
export function add(text: string, rule: KeyRule, start: number, end: number, bare: boolean, out: Finding[]): void {
  const from = rule.entity === "SECRET" ? Math.max(start, matchEnd(AUTH_SCHEME, text, start)) : start;
  const value = end > from ? keyedValue(rule, text.slice(from, end), bare) : undefined;
  // Just under a certain pattern, which knows better how to spell the same value.
  if (value !== undefined) out.push({ entity: rule.entity, start: from, end, value, score: CERTAIN - 0.1 });
}

function bareValue({ entity, phrase }: KeyRule): RegExp {
  if (!phrase) return BARE_WORD;
  return entity === "PERSON"
    ? BARE_NAME
    : entity === "DATE_TIME"
      ? BARE_DATE
      : entity === "SECRET"
        ? BARE_HEADER
        : BARE_PHRASE;
}

/** In `password: must be long` and `password = value`, a plain word is no secret. */
function isWordInProse(
  { text, units }: Decoded,
  rule: KeyRule,
  separator: number,
  start: number,
  end: number,
): boolean {
  if (rule.entity !== "SECRET" || !/^[\p{L}_]+[.!?:]?$/u.test(text.slice(start, end))) return false;
  return units[separator - 1] === 32 || (units[separator] === 58 && units[end] === 32) || units[end] === 41;
}

/** Returns where the closing quote is. A quote that is escaped more deeply than the opening one is part of the value. */
function addQuoted(decoded: Decoded, rule: KeyRule, open: number, out: Finding[]): number {
  const { units, text } = decoded;
  const width = decoded.width(open);
  let end = open + 1;
  for (; end < text.length; end++) {
    if (units[end] === units[open] && decoded.width(end) <= width) break;
    if (units[open] === 39 && units[end] === 34 && matchEnd(ENDS_STRING, text, end) >= 0) break;
  }
  add(text, rule, open + 1, end, false, out);
  return end;
}
