/** protobufjs's reader and writer, with the few operations that views over a buffer add to them. */
import protobuf from "protobufjs/minimal.js";
import { DELIMITED } from "./schema.js";

export const EMPTY: Buffer = Buffer.alloc(0);

/** A plain view, which costs less to make than `Buffer.subarray`. */
export function slice(bytes: Uint8Array, start: number, end: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start);
}

/** One buffer and a position in it. All views over a request share one, so set `pos` before reading. */
export class Wire extends protobuf.Reader {
  declare buf: Buffer;
  readonly words: DataView;

  constructor(bytes: Buffer) {
    super(bytes);
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  at(position: number): this {
    this.pos = position;
    return this;
  }

  /** Most tags and lengths are one byte. */
  override uint32(): number {
    const first = this.pos < this.len ? (this.buf[this.pos] as number) : 0x80;
    if (first >= 0x80) return super.uint32();
    this.pos++;
    return first;
  }

  /** Reads a length prefix and returns where its content ends. */
  limit(): number {
    const length = this.uint32();
    return this.pos + length;
  }

  skipField(tag: number): void {
    if ((tag & 7) === DELIMITED) this.pos = this.limit();
    else this.skipType(tag & 7);
  }

  /** Moves to the value of field `number`, if it comes before `end`. */
  seek(number: number, end: number): boolean {
    while (this.pos < end) {
      const tag = this.uint32();
      if (tag >>> 3 === number) return true;
      this.skipField(tag);
    }
    return false;
  }

  text(encoding: "utf8" | "hex" | "base64" = "utf8"): string {
    const end = this.limit();
    const start = this.pos;
    this.pos = end;
    return this.buf.toString(encoding, start, end);
  }

  /** A signed 64-bit varint: a number when that is exact, else a bigint. */
  integer(): number | bigint {
    const start = this.pos;
    const small = this.uint32();
    if (this.pos - start < 5) return small;
    const { low, high } = this.at(start).int64();
    const value = (BigInt(high) << 32n) | BigInt(low >>> 0);
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  unsigned64(): bigint {
    this.pos += 8;
    return this.words.getBigUint64(this.pos - 8, true);
  }
}

/** Up to this many bytes, a loop costs less than a native call. */
const SHORT_BYTES = 48;

export class Output extends protobuf.BufferWriter {
  declare buf: Buffer;
  /** For each open message, where its content starts and how many bytes are kept for its length. */
  private readonly opened: number[] = [];
  private viewed: Buffer | undefined;
  private wordView: DataView | undefined;

  /** `capacity` is a guess that saves regrowing; the buffer still grows past it. */
  constructor(capacity = 256) {
    super();
    this.buf = Buffer.allocUnsafe(capacity);
  }

  /** A view of `buf`, valid until the next write that may grow it. */
  get words(): DataView {
    if (this.viewed !== this.buf) this.wordView = new DataView(this.buf.buffer, this.buf.byteOffset, this.buf.length);
    this.viewed = this.buf;
    return this.wordView as DataView;
  }

  reserve(bytes: number): void {
    if (this.pos + bytes <= this.buf.length) return;
    const grown = Buffer.allocUnsafe(Math.max(this.buf.length * 2, this.pos + bytes));
    grown.set(slice(this.buf, 0, this.pos));
    this.buf = grown;
    Object.assign(this, { view: null });
  }

  byte(value: number): void {
    this.reserve(1);
    this.buf[this.pos++] = value;
  }

  override uint32(value: number): this {
    this.reserve(5);
    this.pos = putVarint(this.buf, this.pos, value >>> 0);
    return this;
  }

  /** `words` is a view of the same memory as `from`, with which short runs copy faster. */
  copy(from: Uint8Array, start: number, end: number, words?: DataView): void {
    const length = end - start;
    if (length === 0) return;
    this.reserve(length);
    const { buf, pos } = this;
    this.pos += length;
    if (words && length >= 4 && length <= 4 * SHORT_BYTES) {
      const to = this.words;
      for (let index = 0; index + 4 < length; index += 4)
        to.setInt32(pos + index, words.getInt32(start + index, true), true);
      to.setInt32(pos + length - 4, words.getInt32(end - 4, true), true);
    } else if (length > SHORT_BYTES) buf.set(slice(from, start, end), pos);
    else for (let index = 0; index < length; index++) buf[pos + index] = from[start + index] as number;
  }

  /** Starts a nested message in field `number`; `ldelim` ends it. A close `expectedBytes` saves moving it then. */
  open(number: number, expectedBytes = 0): this {
    const width = varintWidth(expectedBytes);
    this.uint32((number << 3) | DELIMITED).reserve(width);
    this.pos += width;
    this.opened.push(this.pos, width);
    return this;
  }

  override ldelim(): this {
    const kept = this.opened.pop() as number;
    const start = this.opened.pop() as number;
    const length = this.pos - start;
    const shift = varintWidth(length) - kept;
    if (shift !== 0) {
      this.reserve(shift);
      this.buf.copyWithin(start + shift, start, this.pos);
      this.pos += shift;
    }
    putVarint(this.buf, start - kept, length);
    return this;
  }

  text(number: number, value: string, encoding: "utf8" | "latin1" = "utf8"): this {
    this.open(number, value.length).characters(value, encoding);
    return this.ldelim();
  }

  /** With no length before them. A lone surrogate, as left by cutting a string inside a character, becomes U+FFFD. */
  characters(value: string, encoding: "utf8" | "latin1" = "utf8"): void {
    const { length } = value;
    if (this.pos + length * 3 > this.buf.length) this.reserve(Buffer.byteLength(value, encoding));
    const { buf, pos } = this;
    let ascii = 0;
    if (length <= SHORT_BYTES) {
      for (let code = 0; ascii < length; ascii++) {
        code = value.charCodeAt(ascii);
        if (code >= 0x80) break;
        buf[pos + ascii] = code;
      }
    }
    this.pos += ascii === length ? length : buf.write(value, pos, encoding);
  }

  integer(value: number | bigint): void {
    if (typeof value === "bigint") this.int64(halves(value));
    else if (value >>> 0 === value) this.uint32(value);
    else this.int64(value);
  }

  unsigned64(value: bigint): void {
    this.reserve(8);
    this.words.setBigUint64(this.pos, value, true);
    this.pos += 8;
  }

  done(): Buffer {
    return Buffer.from(this.buf.buffer, this.buf.byteOffset, this.pos);
  }
}

export function varintWidth(value: number): number {
  return value < 0x80 ? 1 : value < 0x4000 ? 2 : value < 0x200000 ? 3 : value < 0x10000000 ? 4 : 5;
}

function putVarint(bytes: Buffer, position: number, value: number): number {
  let at = position;
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

function halves(value: bigint): protobuf.Long {
  return { low: Number(BigInt.asIntN(32, value)), high: Number(BigInt.asIntN(32, value >> 32n)), unsigned: false };
}
