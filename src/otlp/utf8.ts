import { writeKey } from "./keys.js";
import { writeJsonString } from "./to-json.js";
import { Output, type Wire } from "./wire.js";

/** A string that stays bytes, to be moved to another attribute or into JSON without being decoded. */
export class Utf8 {
  /** @internal */
  constructor(
    readonly bytes: Buffer,
    readonly words: DataView,
    readonly start: number,
    readonly end: number,
  ) {}

  /** @internal The string value of the length-prefixed `KeyValue` at the wire's position, if it has one. */
  static ofPair(wire: Wire): Utf8 | undefined {
    if (!wire.seek(2, wire.limit())) return undefined;
    const end = wire.limit();
    const isString = wire.pos < end && wire.uint32() >>> 3 === 1 && wire.limit() === end;
    return isString ? new Utf8(wire.buf, wire.words, wire.pos, end) : undefined;
  }

  get byteLength(): number {
    return this.end - this.start;
  }

  startsWith(ascii: string): boolean {
    if (ascii.length > this.byteLength) return false;
    for (let at = 0; at < ascii.length; at++) if (this.bytes[this.start + at] !== ascii.charCodeAt(at)) return false;
    return true;
  }

  is(ascii: string): boolean {
    return ascii.length === this.byteLength && this.startsWith(ascii);
  }

  toString(): string {
    return this.bytes.toString("utf8", this.start, this.end);
  }

  /** @internal */
  writePair(out: Output, number: number, key: string): void {
    const { byteLength } = this;
    writeKey(out.open(number, key.length + byteLength + 6), key);
    out
      .open(2, byteLength + 2)
      .open(1, byteLength)
      .copy(this.bytes, this.start, this.end, this.words);
    out.ldelim().ldelim().ldelim();
  }
}

/** Texts share a buffer until it holds this much, since allocating one for each costs more than filling it. */
const SLAB_BYTES = 1 << 19;
let slab: Output | undefined;

/** Builds one JSON text from bytes. Finish it before starting another. */
export class JsonText {
  private readonly out: Output;
  private readonly start: number;

  constructor() {
    if (!slab || slab.pos > SLAB_BYTES * 0.8) slab = new Output(SLAB_BYTES);
    this.out = slab;
    this.start = slab.pos;
  }

  /** Text that is JSON already. */
  raw(json: string | Utf8): this {
    if (typeof json === "string") this.out.characters(json);
    else this.out.copy(json.bytes, json.start, json.end, json.words);
    return this;
  }

  string({ bytes, words, start, end }: Utf8): this {
    writeJsonString(this.out, bytes, words, start, end);
    return this;
  }

  done(): Utf8 {
    return new Utf8(this.out.buf, this.out.words, this.start, this.out.pos);
  }
}
