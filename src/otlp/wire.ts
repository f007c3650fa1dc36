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

export class Output extends protobuf.BufferWriter {
  /** `capacity` is a guess that saves regrowing; the buffer still grows past it. */
  constructor(capacity = 256) {
    super();
    this.buf = Buffer.allocUnsafe(capacity);
  }

  override uint32(value: number): this {
    return super.uint32(value) as this;
  }

  copy(from: Uint8Array, start: number, end: number): void {
    if (end > start) this.raw(slice(from, start, end));
  }

  /** Starts a nested message in field `number`; `ldelim` ends it. */
  open(number: number): this {
    this.uint32((number << 3) | DELIMITED).fork();
    return this;
  }

  /** A lone surrogate, as left by cutting a string inside a character, becomes U+FFFD. */
  text(number: number, value: string): this {
    this.uint32((number << 3) | DELIMITED).string(value.toWellFormed());
    return this;
  }

  integer(value: number | bigint): void {
    this.int64(typeof value === "number" ? value : halves(value));
  }

  unsigned64(value: bigint): void {
    this.fixed64(halves(value));
  }

  done(): Buffer {
    return Buffer.from(this.buf.buffer, this.buf.byteOffset, this.pos);
  }
}

function halves(value: bigint): protobuf.Long {
  return { low: Number(BigInt.asIntN(32, value)), high: Number(BigInt.asIntN(32, value >> 32n)), unsigned: false };
}
