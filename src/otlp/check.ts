import { isUtf8 } from "node:buffer";
import { MalformedError, TooLargeError } from "./errors.js";
import { DELIMITED, FIXED32, FIXED64, type Field, type MessageType, type Signal, TYPES, VARINT } from "./schema.js";
import { EMPTY, slice } from "./wire.js";

/** Levels of nested messages; the common protobuf runtimes stop at the same depth. */
export const MAX_DEPTH = 100;
export const MAX_ITEMS = 1_000_000;

const ITEM_TYPES = { traces: TYPES.Span, logs: TYPES.LogRecord, metrics: TYPES.Metric };
/** Above this many bytes the native UTF-8 check repays the cost of calling it. */
const NATIVE_CHECK_BYTES = 256;
const NO_WORDS = new DataView(new ArrayBuffer(0));

export interface Verdict {
  readonly count: number;
  /** Holds invalid UTF-8 or repeats a singular field. Views read neither: see `repair`. */
  readonly irregular: boolean;
  readonly hasUnknownFields: boolean;
}

/** Walks a whole request once, decoding nothing. Throws unless it is well-formed. */
export function check(signal: Signal, bytes: Buffer): Verdict {
  const verdict = checker.run(signal, bytes);
  if (verdict.count > MAX_ITEMS) throw new TooLargeError(`the request holds more than ${MAX_ITEMS} items`);
  return verdict;
}

/** Every request's bytes pass through here, so it reads them directly rather than through a `Wire`. */
class Checker {
  private count = 0;
  private irregular = false;
  private hasUnknownFields = false;
  private bytes = EMPTY;
  private words: DataView = NO_WORDS;
  private itemType = TYPES.Span;
  /** Where the last `varint` ended. */
  private after = 0;

  run(signal: Signal, bytes: Buffer): Verdict {
    this.bytes = bytes;
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.itemType = ITEM_TYPES[signal];
    this.count = 0;
    this.irregular = this.hasUnknownFields = false;
    try {
      this.message(TYPES[signal], 0, bytes.length, 0);
      return { count: this.count, irregular: this.irregular, hasUnknownFields: this.hasUnknownFields };
    } finally {
      this.bytes = EMPTY;
      this.words = NO_WORDS;
    }
  }

  private message(type: MessageType, start: number, end: number, depth: number): void {
    if (depth >= MAX_DEPTH) throw new MalformedError(`messages are nested more than ${MAX_DEPTH} deep`);
    if (type === this.itemType) this.count++;
    const { bytes } = this;
    let seen = 0;
    let at = start;
    while (at < end) {
      let tag = bytes[at++] as number;
      if (tag >= 0x80) {
        tag = this.varint(type, at - 1, end);
        at = this.after;
      }
      const field = tag >>> 3 < type.byNumber.length ? type.byNumber[tag >>> 3] : undefined;
      if (field === undefined || field.tag !== tag) {
        at = this.unexpected(type, field, tag, at, end);
        continue;
      }
      if (seen & field.slot) this.irregular = true;
      seen |= field.slot;
      if ((tag & 7) !== DELIMITED) {
        at = this.skipScalar(type, field, tag & 7, at, end);
        continue;
      }
      let length = at < end ? (bytes[at] as number) : 0x80;
      if (length < 0x80) at++;
      else {
        length = this.varint(type, at, end);
        at = this.after;
      }
      if (length > end - at) throw overrun(type);
      if (field.message !== undefined) this.message(field.message, at, at + length, depth + 1);
      else if (field.kind === "string") this.text(at, at + length);
      else checkIdLength(type, field, length);
      at += length;
    }
    if (at > end) throw overrun(type);
  }

  /** A tag or a length, which fits in 32 bits. */
  private varint(type: MessageType, start: number, end: number): number {
    let value = 0;
    for (let at = start, shift = 0; at < end; shift += 7) {
      const byte = this.bytes[at++] as number;
      if (shift === 28 && byte > 15) throw new MalformedError(`${type.name} holds an invalid protobuf tag or length`);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) {
        this.after = at;
        return value >>> 0;
      }
    }
    throw overrun(type);
  }

  private skipScalar(
    type: MessageType,
    field: Field | undefined,
    wireType: number,
    start: number,
    end: number,
  ): number {
    if (wireType !== VARINT) return start + (wireType === FIXED64 ? 8 : 4);
    let last = start;
    while (last < end && (this.bytes[last] as number) >= 0x80) last++;
    if (last >= end) throw overrun(type);
    // Decoders disagree on varints that no encoder writes. 32 bits take five bytes, or ten when negative.
    const length = last - start + 1;
    const wide = length <= 5 || field === undefined || field.kind === "int64" || field.kind === "uint64";
    if (length === 10 ? (this.bytes[last] as number) > 1 : length > 10 || !wide) {
      throw new MalformedError(`${type.name} holds a varint that is too long for its field`);
    }
    return last + 1;
  }

  private text(start: number, end: number): void {
    const { bytes, words } = this;
    if (end - start < NATIVE_CHECK_BYTES) {
      let bits = 0;
      if (end - start < 4) for (let at = start; at < end; at++) bits |= bytes[at] as number;
      else bits = words.getInt32(end - 4, true);
      for (let at = start; at + 4 < end; at += 4) bits |= words.getInt32(at, true);
      if ((bits & 0x80808080) === 0) return;
    }
    if (!isUtf8(slice(bytes, start, end))) this.irregular = true;
  }

  /** Passes a field that we do not know, or a packed list of numbers, and returns where it ends. */
  private unexpected(type: MessageType, field: Field | undefined, tag: number, start: number, end: number): number {
    const wireType = tag & 7;
    if (field !== undefined && !(field.repeated && wireType === DELIMITED)) {
      throw new MalformedError(`${type.name}.${field.name} has the wrong wire type`);
    }
    if (tag >>> 3 === 0 || ![VARINT, FIXED64, DELIMITED, FIXED32].includes(wireType)) {
      throw new MalformedError(`${type.name} holds an invalid protobuf tag`);
    }
    this.hasUnknownFields ||= field === undefined;
    if (wireType !== DELIMITED) return this.skipScalar(type, field, wireType, start, end);
    const fieldEnd = this.varint(type, start, end) + this.after;
    if (fieldEnd > end) throw overrun(type);
    let at = field ? this.after : fieldEnd;
    while (field && at < fieldEnd) at = this.skipScalar(type, field, field.wireType, at, fieldEnd);
    if (at > fieldEnd) throw overrun(type);
    return fieldEnd;
  }
}

/** One for all requests: V8 drops its optimised code whenever a collection finds no instance alive. */
const checker = new Checker();

export function checkIdLength(type: MessageType, field: Field, length: number): void {
  const expected = field.kind === "traceId" ? 16 : field.kind === "spanId" ? 8 : length;
  if (length !== 0 && length !== expected) {
    throw new MalformedError(`${type.name}.${field.name} must be ${expected} bytes, not ${length}`);
  }
}

function overrun(type: MessageType): MalformedError {
  return new MalformedError(`a field runs past the end of its ${type.name} message`);
}
