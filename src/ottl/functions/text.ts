/** Converters of strings. Lengths and positions count UTF-8 bytes, as in Go. */
import { hash } from "node:crypto";
import { characterStart, toBytes, toText } from "../convert.js";
import { fail } from "../errors.js";
import { type Datum, expect, int, mapOf, mismatch, numeric } from "../values.js";
import {
  anything,
  choice,
  count,
  data,
  define,
  type Library,
  optional,
  parameter,
  pattern,
  text,
  textLike,
  typed,
} from "./define.js";

const CASES = {
  lower: (text: string) => text.toLowerCase(),
  upper: (text: string) => text.toUpperCase(),
  snake: (text: string) =>
    text
      .trim()
      .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[a-z])|[ .-]/g, "_")
      .replace(/[A-Z]+/g, CASES.lower),
  camel: (text: string) =>
    text
      .trim()
      .replace(/(?<=[A-Z])[A-Z]+/g, CASES.lower)
      .replace(/(?<=^|[\d_ .-])[a-z]/g, CASES.upper)
      .replace(/[^A-Za-z\d]/g, ""),
} as Readonly<Record<"lower" | "upper" | "snake" | "camel", (text: string) => string>>;

/** The converters that the `replace_` editors can take by name. */
export const STRING_TO_STRING = new Map<string, (text: string) => string>([
  ...["MD5", "SHA1", "SHA256", "SHA512"].map((name) => [name, (text: string) => hash(name, text)] as const),
  ["ToLowerCase", CASES.lower],
  ["ToUpperCase", CASES.upper],
  ["ToSnakeCase", CASES.snake],
  ["ToCamelCase", CASES.camel],
]);

function fnv1a(text: string): bigint {
  let state = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) state = BigInt.asUintN(64, (state ^ BigInt(byte)) * 0x100000001b3n);
  return state;
}

function substring(text: string, start: number, length: number): string {
  const bytes = Buffer.from(text);
  if (start + length > bytes.length) fail("the range is past the end of the string");
  let from = start;
  while (characterStart(bytes, from) < from) from++;
  return bytes.toString("utf8", from, characterStart(bytes, start + length));
}

function trim(text: string, cutset: string): string {
  const characters = [...text];
  const kept = (character: string) => !cutset.includes(character);
  return characters.slice(Math.max(0, characters.findIndex(kept)), characters.findLastIndex(kept) + 1).join("");
}

function isValidLuhn(text: string): boolean {
  const digits = [...text.replaceAll(" ", "")].reverse();
  if (digits.some((digit) => digit < "0" || digit > "9")) fail("expected digits");
  const weighted = digits.map((digit, index) => Number(index % 2 ? "0246813579"[Number(digit)] : digit));
  return digits.length > 0 && weighted.reduce((sum, digit) => sum + digit) % 10 === 0;
}

const VERB = /%([-+0]*)(\d*)(?:\.(\d{1,2}))?(.?)/gs;

const template = parameter("format", (datum) => {
  const verbs = [...expect("string", datum).matchAll(VERB)];
  return verbs.every(([, , , , verb]) => verb && "svdfxXqt%".includes(verb))
    ? (datum as string)
    : fail("the format may use %s, %v, %d, %f, %x, %X, %q, %t and %%");
});

function formatOne(verb: string, datum: Datum, precision: number | undefined): string {
  if (datum === null) return "<nil>";
  if (verb === "d") return String(expect("int", datum));
  if (verb === "f") return Number(numeric(datum) ?? mismatch("a number", datum)).toFixed(precision ?? 6);
  if (verb === "q") return JSON.stringify(toText(datum));
  if (verb === "X") return formatOne("x", datum, precision).toUpperCase();
  if (verb !== "x") return precision === undefined ? toText(datum) : [...toText(datum)].slice(0, precision).join("");
  return numeric(datum)?.toString(16) ?? toText(typeof datum === "string" ? Buffer.from(datum) : datum);
}

function format(layout: string, values: readonly Datum[]): string {
  let next = 0;
  return layout.replace(VERB, (_, flags: string, width: string, precision: string | undefined, verb: string) => {
    if (verb === "%") return "%";
    const datum = values[next++];
    if (datum === undefined) fail("the format has more verbs than values");
    let body = formatOne(verb, datum, precision === undefined ? precision : Number(precision));
    if (flags.includes("+") && "df".includes(verb) && body[0] !== "-") body = `+${body}`;
    if (flags.includes("-")) return body.padEnd(Number(width));
    if (!flags.includes("0")) return body.padStart(Number(width));
    return body.replace(/^[-+]?/, (sign) => sign + "0".repeat(Math.max(0, Number(width) - body.length)));
  });
}

const BASE64 = ["base64", "base64-raw", "base64-url", "base64-raw-url"] as const;

function toBase64(bytes: Buffer, variant: string): string {
  const encoded = bytes.toString(variant.endsWith("url") ? "base64url" : "base64").replaceAll("=", "");
  return variant.includes("raw") ? encoded : encoded.padEnd(Math.ceil(encoded.length / 4) * 4, "=");
}

const decoder = parameter("encoding", (datum): ((bytes: Buffer) => string) => {
  const encoding = expect("string", datum);
  if (BASE64.some((variant) => variant === encoding)) {
    return (bytes) => {
      const encoded = bytes.toString().replace(/[\r\n]/g, "");
      const decoded = Buffer.from(encoded, "base64");
      return toBase64(decoded, encoding) === encoded ? decoded.toString() : fail(`not valid ${encoding}`);
    };
  }
  try {
    const charset = new TextDecoder(encoding);
    return (bytes) => charset.decode(bytes);
  } catch {
    return fail("unknown encoding");
  }
});

const target = text("target");
const bytes = parameter("target", (datum) =>
  datum === null ? Buffer.alloc(0) : (toBytes(datum) ?? mismatch("bytes", datum)),
);

export const TEXT_CONVERTERS: Library = {
  ...Object.fromEntries([...STRING_TO_STRING].map(([name, convert]) => [name, define([target], convert)])),
  ConvertCase: define([target, choice("to_case", ["lower", "upper", "snake", "camel"])], (text, to) => CASES[to](text)),
  FNV: define([target], (text) => int(fnv1a(text))),
  Concat: define([data("vals"), text("delimiter")], (values, delimiter) =>
    values.map((value) => (value === null ? "<nil>" : toText(value))).join(delimiter),
  ),
  Format: define([template, data("vals")], format),
  Split: define([target, text("delimiter")], (text, delimiter) => (delimiter ? text.split(delimiter) : [...text])),
  Substring: define([target, count("start"), count("length", 1), optional(typed("bool", "utf8_safe"))], substring),
  Trim: define([target, optional(text("replacement"), " ")], trim),
  TrimPrefix: define([target, text("prefix")], (text, prefix) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  TrimSuffix: define([target, text("suffix")], (text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  HasPrefix: define([target, text("prefix")], (text, prefix) => text.startsWith(prefix)),
  HasSuffix: define([target, text("suffix")], (text, suffix) => text.endsWith(suffix)),
  IsMatch: define([textLike("target"), pattern("pattern")], (text, regex) => text !== null && regex.test(text)),
  ExtractPatterns: define([target, pattern("pattern")], (text, regex) =>
    regex.names.length > 0 ? mapOf(regex.extract(text)) : fail("the pattern has no named group"),
  ),
  IsValidLuhn: define([textLike("target")], (text) => isValidLuhn(expect("string", text))),
  Hex: define([bytes], (raw) => raw.toString("hex")),
  Base64Encode: define([target, optional(choice("variant", BASE64), "base64")], (text, variant) =>
    toBase64(Buffer.from(text), variant),
  ),
  Decode: define([anything("target"), decoder], (datum, decode) =>
    decode(datum instanceof Uint8Array ? Buffer.from(datum) : Buffer.from(expect("string", datum))),
  ),
};
