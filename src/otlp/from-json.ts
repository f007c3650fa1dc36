import { checkIdLength, MAX_DEPTH } from "./check.js";
import { MalformedError } from "./errors.js";
import { DELIMITED, ENUM_VALUES, type Field, type MessageType, type Signal, TYPES } from "./schema.js";
import { Output } from "./wire.js";

/** A long integer after the name of a 64-bit field. The bare quote cannot occur inside a string. */
const LONG_INTEGER = /((?:[nN]ano|int_?[vV]alue|as_?[iI]nt|[cC]ount)"\s*:\s*)(-?\d{16,})(?=\s*[,}])/g;

const INTEGER_RANGES = {
  enum: [-(2n ** 31n), 2n ** 31n],
  sint32: [-(2n ** 31n), 2n ** 31n],
  uint32: [0n, 2n ** 32n],
  fixed32: [0n, 2n ** 32n],
  int64: [-(2n ** 63n), 2n ** 63n],
  sfixed64: [-(2n ** 63n), 2n ** 63n],
  uint64: [0n, 2n ** 64n],
  fixed64: [0n, 2n ** 64n],
} as const;

/** Escapes of characters beyond ASCII, after the whole run of backslashes that they end. */
const WIDE_ESCAPES = /(?<!\\)((?:\\\\)*)((?:\\u(?!00[0-7])[\da-fA-F]{4})+)/g;

/**
 * Turns an OTLP/JSON export request into protobuf. Throws `MalformedError`. The text is parsed as
 * Latin-1, one character a byte, so its strings reach the output as the UTF-8 that they came in and
 * are never transcoded. `Batch.decode` checks them.
 */
export function fromJson(signal: Signal, json: Uint8Array | string): Buffer {
  const bytes = typeof json === "string" ? Buffer.from(json) : Buffer.from(json.buffer, json.byteOffset, json.length);
  const raw = bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const text = raw.includes("\\u")
    ? raw.replace(WIDE_ESCAPES, (_, before: string, escapes: string) => before + asUtf8Bytes(escapes))
    : raw;
  const first = new Converter(text.length, "latin1");
  const request = first.request(signal, parse(text));
  if (!first.sawRounded) return request;
  // JSON.parse rounds integers past 2^53, so those are read again as strings.
  return new Converter(request.length, "latin1").request(signal, parse(text.replace(LONG_INTEGER, '$1"$2"')));
}

function asUtf8Bytes(escapes: string): string {
  return Buffer.from(JSON.parse(`"${escapes}"`) as string).toString("latin1");
}

/** Turns a request in the shape of OTLP/JSON into protobuf. Throws `MalformedError`. */
export function fromObject(signal: Signal, request: unknown): Buffer {
  return new Converter(1024, "utf8").request(signal, request);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text.
    const position = /at position \d+$/.exec(String(error))?.[0];
    throw new MalformedError(`the body is not valid JSON${position ? ` ${position}` : ""}`);
  }
}

class Converter {
  sawRounded = false;
  private readonly out: Output;

  constructor(
    capacity: number,
    private readonly encoding: "utf8" | "latin1",
  ) {
    this.out = new Output(capacity);
  }

  request(signal: Signal, request: unknown): Buffer {
    this.message(TYPES[signal], request, 0);
    return this.out.done();
  }

  private message(type: MessageType, object: unknown, depth: number): void {
    if (depth >= MAX_DEPTH) throw new MalformedError(`messages are nested more than ${MAX_DEPTH} deep`);
    if (typeof object !== "object" || object === null || Array.isArray(object)) {
      throw new MalformedError(`${depth === 0 ? "the request" : type.name} must be a JSON object`);
    }
    for (const name in object) {
      const field = type.byName.get(name);
      const value = (object as Record<string, unknown>)[name];
      if (field === undefined || value === null || value === undefined) continue;
      if (!field.repeated) this.field(type, field, value, depth);
      else if (!Array.isArray(value)) throw invalid(type, field, "an array");
      else if (field.wireType === DELIMITED) for (const element of value) this.field(type, field, element, depth);
      else if (value.length > 0) {
        this.out.open(field.number);
        for (const element of value) this.scalar(type, field, element);
        this.out.ldelim();
      }
    }
  }

  private field(type: MessageType, field: Field, value: unknown, depth: number): void {
    const { out } = this;
    if (field.message) {
      out.open(field.number, expectedBytes(value));
      this.message(field.message, value, depth + 1);
      out.ldelim();
    } else if (field.wireType !== DELIMITED) {
      out.uint32(field.tag);
      this.scalar(type, field, value);
    } else if (typeof value !== "string") throw invalid(type, field, "a string");
    else if (field.kind === "string") out.text(field.number, value, this.encoding);
    else out.uint32(field.tag).bytes(binary(type, field, value));
  }

  private scalar(type: MessageType, field: Field, value: unknown): void {
    const { out } = this;
    const { kind } = field;
    if (kind === "bool") {
      if (typeof value !== "boolean") throw invalid(type, field, "true or false");
      out.bool(value);
    } else if (kind === "double") {
      const double = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
      if (typeof double !== "number" || (Number.isNaN(double) && value !== "NaN"))
        throw invalid(type, field, "a number");
      out.double(double);
    } else {
      const integer = this.integer(type, field, value);
      if (kind === "sint32") out.sint32(Number(integer));
      else if (kind === "fixed32") out.fixed32(Number(integer));
      else if (kind === "fixed64" || kind === "sfixed64") out.unsigned64(BigInt(integer));
      else out.integer(integer);
    }
  }

  private integer(type: MessageType, field: Field, value: unknown): number | bigint {
    const given = (field.kind === "enum" && typeof value === "string" ? ENUM_VALUES.get(value) : undefined) ?? value;
    if (typeof given === "number" && given === (given & 0x7fffffff)) return given;
    if (!Number.isInteger(given) && !(typeof given === "string" && /^-?\d{1,20}$/.test(given))) {
      throw invalid(type, field, "an integer");
    }
    const integer = BigInt(given as number | string);
    const [least, limit] = INTEGER_RANGES[field.kind as keyof typeof INTEGER_RANGES];
    const rounded = typeof given === "number" && !Number.isSafeInteger(given);
    this.sawRounded ||= rounded;
    if (integer < least || integer > limit || (integer === limit && !rounded)) {
      throw invalid(type, field, `within the range of ${field.kind}`);
    }
    return integer === limit ? limit - 1n : integer;
  }
}

/** A string attribute's length, looking through the two messages around it. */
function expectedBytes(message: unknown): number {
  const { value = message } = (message ?? {}) as { value?: unknown };
  const text = (value as { stringValue?: unknown } | null)?.stringValue;
  return typeof text === "string" ? text.length + (value === message ? 2 : 24) : 0;
}

function binary(type: MessageType, field: Field, text: string): Buffer {
  if (field.kind === "bytes") {
    if (!/^[\w+/-]*={0,2}$/.test(text)) throw invalid(type, field, "base64");
    return Buffer.from(text, "base64");
  }
  const id = Buffer.from(text, "hex");
  if (id.length * 2 !== text.length) throw invalid(type, field, "hex");
  checkIdLength(type, field, id.length);
  return id;
}

function invalid(type: MessageType, field: Field, expected: string): MalformedError {
  return new MalformedError(`${type.name}.${field.name} must be ${expected}`);
}
