/** Conversions between types, with the Go Collector's results. */
import { Double, isValueMap, type Value } from "../otlp/index.js";
import { type Datum, Duration, double, Id, type Int, int, numeric, Time } from "./values.js";

/** As `Concat`, `IsMatch` and `String` read a value. */
export function toText(datum: Exclude<Datum, null>): string {
  if (typeof datum === "string") return datum;
  if (datum instanceof Uint8Array) return Buffer.from(datum).toString("hex");
  if (typeof datum === "number") return String(datum).replace(/e-(\d)$/, "e-0$1");
  if (datum instanceof Id) return datum.hex;
  if (datum instanceof Duration) return String(datum.nanos);
  if (datum instanceof Time) return new Date(Number(datum.nanos / 1_000_000n)).toISOString();
  return toJson(datum).replace(/[<>&]/g, unicodeEscape);
}

/** As the Collector shows an attribute: `nil` is empty, and bytes are base64. */
export function display(value: Value): string {
  if (typeof value === "string") return value;
  if (value === null) return "";
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : toJson(value);
}

const unicodeEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

function toJson(value: Value): string {
  if (typeof value === "string") return JSON.stringify(value).replace(/[\u2028\u2029]/g, unicodeEscape);
  if (value instanceof Uint8Array) return `"${display(value)}"`;
  if (Array.isArray(value)) return `[${value.map(toJson)}]`;
  if (!isValueMap(value)) return String(value instanceof Double ? value.value : value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${toJson(key)}:${toJson(value[key] ?? null)}`)}}`;
}

/** Nothing if it is out of range. */
export function checkedInt(whole: bigint): Int | undefined {
  return BigInt.asIntN(64, whole) === whole ? int(whole) : undefined;
}

export function toInt(datum: Datum): Int | undefined {
  if (typeof datum === "boolean") return Number(datum);
  if (typeof datum === "string") return /^[-+]?\d{1,64}$/.test(datum) ? checkedInt(BigInt(datum)) : undefined;
  const number = numeric(datum);
  if (typeof number !== "number") return number;
  return Number.isFinite(number) ? checkedInt(BigInt(Math.trunc(number))) : undefined;
}

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

export function toDouble(datum: Datum): number | Double | undefined {
  if (typeof datum === "boolean") return double(Number(datum));
  if (typeof datum === "string") {
    if (/^nan$/i.test(datum)) return Number.NaN;
    if (/^[-+]?inf(inity)?$/i.test(datum)) return datum[0] === "-" ? -Infinity : Infinity;
    return DECIMAL.test(datum) && Number.isFinite(Number(datum)) ? double(Number(datum)) : undefined;
  }
  const number = numeric(datum);
  return number === undefined ? undefined : double(Number(number));
}

export function toBool(datum: Datum): boolean | undefined {
  if (typeof datum === "boolean") return datum;
  if (typeof datum === "string") {
    if (/^(1|t|T|true|True|TRUE)$/.test(datum)) return true;
    return /^(0|f|F|false|False|FALSE)$/.test(datum) ? false : undefined;
  }
  const number = numeric(datum);
  return number === undefined ? undefined : number !== 0;
}

/** Strings are UTF-8, and numbers eight bytes, most significant first. Nothing for other types. */
export function toBytes(datum: Datum): Buffer | undefined {
  if (typeof datum === "string") return Buffer.from(datum);
  if (datum instanceof Uint8Array) return Buffer.from(datum);
  if (typeof datum === "boolean") return Buffer.of(Number(datum));
  const number = numeric(datum);
  if (number === undefined) return undefined;
  const bytes = Buffer.alloc(8);
  if (typeof datum === "bigint" || Number.isInteger(datum)) bytes.writeBigInt64BE(BigInt(number));
  else bytes.writeDoubleBE(Number(number));
  return bytes;
}

/** The start of the character that holds byte `index` of UTF-8 text. */
export function characterStart(bytes: Buffer, index: number): number {
  let start = index;
  while (start > 0 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}
