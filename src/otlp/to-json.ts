import type { Batch } from "./batch.js";
import { DELIMITED, type Field, type MessageType, TYPES } from "./schema.js";
import { Output, Wire } from "./wire.js";

/** The batch as one line of OTLP/JSON, which has no place for unknown fields. */
export function toJson(batch: Batch): string {
  return toJsonBytes(batch).toString();
}

/** The same in UTF-8. Strings go from bytes to bytes, which is several times faster than through objects. */
export function toJsonBytes(batch: Batch): Buffer {
  const bytes = batch.encode();
  const out = new Output(bytes.length * 2 + 256);
  writeMessage(out, new Wire(bytes), bytes.length, TYPES[batch.signal]);
  return out.done();
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from(
  '"\\,[]{}',
) as unknown as [number, number, number, number, number, number, number];

function writeMessage(out: Output, wire: Wire, end: number, type: MessageType): void {
  out.byte(OPEN_OBJECT);
  const start = out.pos;
  /** A bit for each repeated field that is written. Its elements need not be adjacent on the wire. */
  let listed = 0;
  while (wire.pos < end) {
    const position = wire.pos;
    const tag = wire.uint32();
    const field = type.byNumber[tag >>> 3];
    if (field === undefined || listed & (1 << field.number)) {
      wire.skipField(tag);
      continue;
    }
    if (out.pos > start) out.byte(COMMA);
    out.copy(field.jsonKey, 0, field.jsonKey.length);
    if (field.repeated) {
      listed |= 1 << field.number;
      writeList(out, wire.at(position), end, field);
    } else writeField(out, wire, field);
  }
  out.byte(CLOSE_OBJECT);
}

/** Writes every element up to `end`, and leaves the wire at the first field of another kind. */
function writeList(out: Output, wire: Wire, end: number, field: Field): void {
  out.byte(OPEN_LIST);
  const start = out.pos;
  let firstOther = end;
  while (wire.pos < end) {
    const position = wire.pos;
    const tag = wire.uint32();
    if (tag >>> 3 !== field.number) {
      firstOther = Math.min(firstOther, position);
      wire.skipField(tag);
      continue;
    }
    const packed = field.wireType !== DELIMITED && (tag & 7) === DELIMITED;
    for (const last = packed ? wire.limit() : wire.pos + 1; wire.pos < last; ) {
      if (out.pos > start) out.byte(COMMA);
      writeField(out, wire, field);
    }
  }
  out.byte(CLOSE_LIST);
  wire.pos = firstOther;
}

function writeField(out: Output, wire: Wire, field: Field): void {
  if (field.message) writeMessage(out, wire, wire.limit(), field.message);
  else if (field.kind === "string") writeString(out, wire);
  else out.characters(scalar(wire, field));
}

const ESCAPES = Array.from({ length: 0x80 }, (_, code) => JSON.stringify(String.fromCharCode(code)).slice(1, -1));
const LONGEST_ESCAPE = 6;
/** Room is made for a piece at a time, since the worst case is six times the text. */
const PIECE_BYTES = 4096;

function writeString(out: Output, wire: Wire): void {
  const end = wire.limit();
  writeJsonString(out, wire.buf, wire.words, wire.pos, end);
  wire.pos = end;
}

/** Quotes and escapes UTF-8. `words` is a view of `from`. */
export function writeJsonString(out: Output, from: Buffer, words: DataView, start: number, end: number): void {
  out.byte(QUOTE);
  for (let at = start; at < end; ) {
    const pieceEnd = Math.min(end, at + PIECE_BYTES);
    out.reserve((pieceEnd - at) * LONGEST_ESCAPE);
    const { buf: to, words: toWords } = out;
    let written = out.pos;
    while (at < pieceEnd) {
      if (at + 4 <= pieceEnd) {
        const word = words.getInt32(at, true);
        // Copy all four bytes, and keep those before the first that needs an escape.
        const flags = escapeFlags(word);
        const plain = flags === 0 ? 4 : (31 - Math.clz32(flags & -flags)) >>> 3;
        toWords.setInt32(written, word, true);
        at += plain;
        written += plain;
        if (plain === 4) continue;
      }
      const byte = from[at++] as number;
      if (byte === QUOTE || byte === BACKSLASH) to[written++] = BACKSLASH;
      if (byte >= 0x20) to[written++] = byte;
      else for (const character of ESCAPES[byte] as string) to[written++] = character.charCodeAt(0);
    }
    out.pos = written;
  }
  out.byte(QUOTE);
}

/** Sets the top bit of the first byte that is a control character, a quote or a backslash, if any is. */
function escapeFlags(word: number): number {
  return (
    ((word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080
  );
}

function scalar(wire: Wire, { kind }: Field): string {
  switch (kind) {
    case "traceId":
    case "spanId":
      return `"${wire.text("hex")}"`;
    case "enum":
      return String(wire.int32());
    case "bool":
    case "uint32":
    case "sint32":
    case "fixed32":
      return String(wire[kind]());
    case "int64":
      return `"${wire.integer()}"`;
    case "uint64":
      return `"${BigInt.asUintN(64, BigInt(wire.integer()))}"`;
    case "fixed64":
      return `"${wire.unsigned64()}"`;
    case "sfixed64":
      return `"${BigInt.asIntN(64, wire.unsigned64())}"`;
    case "double": {
      const double = wire.double();
      return Number.isFinite(double) ? String(double) : `"${double}"`;
    }
    default:
      return `"${wire.text("base64")}"`;
  }
}
