import { isUtf8 } from "node:buffer";
import { MalformedError, TooLargeError } from "./errors.js";
import { DELIMITED, FIXED32, FIXED64, type Field, type MessageType, type Signal, TYPES, VARINT } from "./schema.js";
import { EMPTY, slice, Wire } from "./wire.js";

/** Levels of nested messages; the common protobuf runtimes stop at the same depth. */
export const MAX_DEPTH = 100;
export const MAX_ITEMS = 1_000_000;

const ITEM_DEPTH = 3;
/** Above this many bytes the native UTF-8 check repays the cost of calling it. */
const NATIVE_CHECK_BYTES = 160;

export interface Verdict {
  readonly count: number;
  /** Holds invalid UTF-8 or repeats a singular field. Views read neither: see `repair`. */
  readonly irregular: boolean;
  readonly hasUnknownFields: boolean;
}

/** Walks a whole request once, decoding nothing. Throws unless it is well-formed. */
export function check(signal: Signal, bytes: Buffer): Verdict {
  checker.reset(new Wire(bytes), TYPES[ITEM_TYPES[signal]]);
  try {
    checker.message(TYPES[signal], bytes.length, 0);
  } catch (error) {
    throw error instanceof MalformedError ? error : new MalformedError("the protobuf message is cut off or damaged");
  }
  const { count, irregular, hasUnknownFields } = checker;
  if (count > MAX_ITEMS) throw new TooLargeError(`the request holds more than ${MAX_ITEMS} items`);
  return { count, irregular, hasUnknownFields };
}

const ITEM_TYPES = { traces: "Span", logs: "LogRecord", metrics: "Metric" } as const;

class Checker implements Verdict {
  count = 0;
  irregular = false;
  hasUnknownFields = false;
  private wire = new Wire(EMPTY);
  private itemType = TYPES.Span;

  reset(wire: Wire, itemType: MessageType): void {
    this.wire = wire;
    this.itemType = itemType;
    this.count = 0;
    this.irregular = this.hasUnknownFields = false;
  }

  message(type: MessageType, end: number, depth: number): void {
    if (depth >= MAX_DEPTH) throw new MalformedError(`messages are nested more than ${MAX_DEPTH} deep`);
    if (depth === ITEM_DEPTH && type === this.itemType) this.count++;
    const { wire } = this;
    let seen = 0;
    while (wire.pos < end) {
      const tag = this.varint32();
      const field = type.byNumber[tag >>> 3];
      if (field === undefined || field.tag !== tag) {
        this.unexpected(type, field, tag, end);
        continue;
      }
      if (seen & field.slot) this.irregular = true;
      seen |= field.slot;
      if (field.wireType !== DELIMITED) {
        wire.skipType(field.wireType);
        continue;
      }
      const fieldEnd = this.limit(type, end);
      if (field.message !== undefined) this.message(field.message, fieldEnd, depth + 1);
      else if (field.kind === "string") this.text(wire.pos, fieldEnd);
      else checkIdLength(type, field, fieldEnd - wire.pos);
      wire.pos = fieldEnd;
    }
    if (wire.pos > end) throw overrun(type);
  }

  /** Tags and lengths. Unlike `Reader.uint32` it refuses a value that does not fit. */
  private varint32(): number {
    const { wire } = this;
    const first = wire.buf[wire.pos] as number;
    if (first < 0x80) {
      wire.pos++;
      return first;
    }
    return wire.tag();
  }

  private limit(type: MessageType, end: number): number {
    const length = this.varint32();
    const limit = this.wire.pos + length;
    if (limit > end) throw overrun(type);
    return limit;
  }

  private text(start: number, end: number): void {
    const { buf, words } = this.wire;
    if (end - start < NATIVE_CHECK_BYTES) {
      let bits = 0;
      let at = start;
      for (; at + 4 <= end; at += 4) bits |= words.getInt32(at, true);
      for (; at < end; at++) bits |= buf[at] as number;
      if ((bits & 0x80808080) === 0) return;
    }
    if (!isUtf8(slice(buf, start, end))) this.irregular = true;
  }

  /** A field that we do not know, or a packed list of numbers. */
  private unexpected(type: MessageType, field: Field | undefined, tag: number, end: number): void {
    const { wire } = this;
    const wireType = tag & 7;
    if (field !== undefined) {
      if (!field.repeated || wireType !== DELIMITED) {
        throw new MalformedError(`${type.name}.${field.name} has the wrong wire type`);
      }
      const listEnd = this.limit(type, end);
      while (wire.pos < listEnd) wire.skipType(field.wireType);
      if (wire.pos > listEnd) throw overrun(type);
      return;
    }
    if (tag >>> 3 === 0 || ![VARINT, FIXED64, DELIMITED, FIXED32].includes(wireType)) {
      throw new MalformedError(`${type.name} holds an invalid protobuf tag`);
    }
    this.hasUnknownFields = true;
    if (wireType === DELIMITED) wire.pos = this.limit(type, end);
    else wire.skipType(wireType);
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
