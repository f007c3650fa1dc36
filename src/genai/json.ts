/** JSON as instrumentation libraries write it. Integers too long for a double keep their digits. */
import type { Value } from "../otlp/index.js";

export type Fields = Readonly<Record<string, unknown>>;

/** Between parsing and `stringify`, a long integer is a string that starts with this. */
const LONG = "\u0000\u0001";
/** Spelled out, since the engine then skips ahead where it would otherwise try every position. */
const LONG_DIGITS = new RegExp("\\d".repeat(16));
const MAY_HOLD_LONG = /[:,[]\s*-?\d{16}/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;
const QUOTED_LONG = /"\\u0000\\u0001(-?\d+)"/g;

/** The value of JSON text, or nothing if it is not JSON. */
export function parseJson(text: string | undefined): unknown {
  const value = text === undefined ? undefined : parseRounding(text);
  if (text === undefined || value === undefined || !LONG_DIGITS.test(text) || !MAY_HOLD_LONG.test(text)) return value;
  return parseRounding(text.replace(TOKEN, protectLong)) ?? value;
}

/** `parseJson` for when long integers do not matter. */
export function parseRounding(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function protectLong(token: string): string {
  return LONG_INTEGER.test(token) ? JSON.stringify(LONG + token) : token;
}

export function stringify(value: unknown): string {
  const text = JSON.stringify(value);
  return text.includes("\\u0000") ? text.replace(QUOTED_LONG, "$1") : text;
}

/** A string as it is, and any other value as JSON. */
export function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" && !(value.charCodeAt(0) === 0 && value.startsWith(LONG)) ? value : stringify(value);
}

/** A structured OTLP value as the JSON value that it stands for. */
export function fromStructured(value: Value): unknown {
  if (typeof value === "bigint") return LONG + value;
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (Array.isArray(value)) return value.map(fromStructured);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fromStructured(field)]));
}

/** Whether the text starts as a JSON object or list does. */
export function looksStructured(text: string): boolean {
  return text[0] === "{" || text[0] === "[";
}

/** The text within a JSON string, or any other text as it is. */
export function unquote(text: string): string {
  const inner = text[0] === '"' ? parseJson(text) : undefined;
  return typeof inner === "string" ? inner : text;
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function recordsOf(value: unknown): Fields[] | undefined {
  return Array.isArray(value) && value.every(isRecord) ? value : undefined;
}

/** Whether a value says nothing: it is absent, null, or an empty list or object. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

/** The object, unless all its fields are unknown. */
export function ifKnown<T extends object>(fields: T): T | undefined {
  for (const name in fields) if (fields[name] !== undefined) return fields;
  return undefined;
}

export function ifAny<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
