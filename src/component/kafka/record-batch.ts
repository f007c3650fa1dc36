/** Kafka's record batch, version 2: the unit that is compressed, checked and limited in size. */
import { crc32c } from "@node-rs/crc32";
import { MalformedError } from "../../otlp/index.js";
import { COMPRESSIONS, type Compression, codecOf } from "./compression.js";
import { freeAllocation } from "./frames.js";

export type Header = readonly [name: string, value: Buffer];

export interface KafkaRecord {
  readonly key: Buffer | undefined;
  readonly value: Buffer;
  readonly headers: readonly Header[];
}

/** Where the fields of a batch's header stand. The length counts from `epoch`, the checksum from `attributes`. */
const AT = {
  baseOffset: 0,
  length: 8,
  epoch: 12,
  magic: 16,
  checksum: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTime: 27,
  lastTime: 35,
  producer: 43,
  count: 57,
} as const;
export const BATCH_HEADER_BYTES = 61;
const MAGIC = 2;
const COMPRESSION_BITS = 0x07;
const CONTROL_BIT = 0x20;
const MAX_VARINT_BYTES = 5;
const EMPTY = Buffer.alloc(0);

/** At least the bytes that a record takes in a batch that is not compressed. */
export function sizeOf({ key, value, headers }: KafkaRecord): number {
  const own = 2 + 5 * MAX_VARINT_BYTES + (key?.length ?? 0) + value.length;
  return headers.reduce((sum, [name, text]) => sum + 2 * MAX_VARINT_BYTES + Buffer.byteLength(name) + text.length, own);
}

export async function encodeBatch(records: readonly KafkaRecord[], compression: Compression): Promise<Buffer> {
  const out = new Cursor(Buffer.allocUnsafe(records.reduce((sum, record) => sum + sizeOf(record), BATCH_HEADER_BYTES)));
  out.at = BATCH_HEADER_BYTES;
  for (const [index, record] of records.entries()) writeRecord(out, record, index);
  let batch = out.bytes.subarray(0, out.at);
  if (compression !== "none") {
    const compressed = await codecOf(compression).compress(batch.subarray(BATCH_HEADER_BYTES));
    batch = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), compressed]);
    freeAllocation(out.bytes);
  }
  const now = BigInt(Date.now());
  batch.writeBigInt64BE(0n, AT.baseOffset);
  batch.writeInt32BE(batch.length - AT.epoch, AT.length);
  batch.writeInt32BE(-1, AT.epoch);
  batch.writeInt8(MAGIC, AT.magic);
  batch.writeInt16BE(COMPRESSIONS.indexOf(compression), AT.attributes);
  batch.writeInt32BE(records.length - 1, AT.lastOffsetDelta);
  batch.writeBigInt64BE(now, AT.firstTime);
  batch.writeBigInt64BE(now, AT.lastTime);
  // No producer id, epoch or sequence: each is -1.
  batch.fill(0xff, AT.producer, AT.count);
  batch.writeInt32BE(records.length, AT.count);
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.checksum);
  return batch;
}

function writeRecord(out: Cursor, { key, value, headers }: KafkaRecord, index: number): void {
  const fields = headers.flatMap(([name, text]) => [Buffer.from(name), text]);
  const length = [key, value, ...fields].reduce(
    (sum, field) => sum + varintSize(field?.length ?? -1) + (field?.length ?? 0),
    2 + varintSize(index) + varintSize(headers.length),
  );
  // After the length come the attributes and the time since the batch's, both 0.
  out.putVarint(length).putVarint(0).putVarint(0).putVarint(index);
  out.putBytes(key).putBytes(value).putVarint(headers.length);
  for (const field of fields) out.putBytes(field);
}

/** A batch as it was fetched. Nothing but its place in the log has been read. */
export interface StoredBatch {
  readonly bytes: Buffer;
  readonly baseOffset: number;
  /** The offset that follows its last. */
  readonly nextOffset: number;
}

/** The whole batches in what a fetch returned. */
export function splitBatches(fetched: Buffer): StoredBatch[] {
  const batches: StoredBatch[] = [];
  for (let rest = fetched; rest.length > AT.magic; ) {
    const end = AT.epoch + rest.readUInt32BE(AT.length);
    if (end > rest.length) break;
    const bytes = rest.subarray(0, end);
    const baseOffset = Number(bytes.readBigInt64BE(AT.baseOffset));
    // In the formats before Kafka 0.11, the offset in front is already the last.
    const delta = isCurrent(bytes) ? bytes.readUInt32BE(AT.lastOffsetDelta) : 0;
    batches.push({ bytes, baseOffset, nextOffset: baseOffset + delta + 1 });
    rest = rest.subarray(end);
  }
  return batches;
}

function isCurrent(batch: Buffer): boolean {
  return batch.length >= BATCH_HEADER_BYTES && batch[AT.magic] === MAGIC;
}

export interface StoredRecord extends KafkaRecord {
  readonly offset: number;
}

export interface DecodedBatch {
  readonly records: readonly StoredRecord[];
  /** Frees what was inflated, after which the records must not be read. */
  release(): void;
}

/** The other codecs' libraries keep their output's memory to themselves. */
const FREEABLE: readonly Compression[] = ["gzip", "zstd"];

/** Throws `MalformedError`, or `TooLargeError` for a batch that inflates past `limit` bytes. */
export async function decodeBatch({ bytes, baseOffset }: StoredBatch, limit: number): Promise<DecodedBatch> {
  if (!isCurrent(bytes)) throw new MalformedError("the record batch has a format from before Kafka 0.11");
  if (bytes.readUInt32BE(AT.checksum) !== crc32c(bytes.subarray(AT.attributes)))
    throw new MalformedError("the record batch does not match its checksum");
  const attributes = bytes.readInt16BE(AT.attributes);
  const count = bytes.readInt32BE(AT.count);
  if (attributes & CONTROL_BIT || count <= 0) return { records: [], release() {} };
  const compression = COMPRESSIONS[attributes & COMPRESSION_BITS];
  if (!compression) throw new MalformedError("the record batch has an unknown compression");
  const body = bytes.subarray(BATCH_HEADER_BYTES);
  const input = new Cursor(compression === "none" ? body : await codecOf(compression).decompress(body, limit));
  const records: StoredRecord[] = [];
  while (records.length < count) {
    const [_length, _attributes, _timeDelta] = [input.takeVarint(), input.takeVarint(), input.takeVarint()];
    const offset = baseOffset + input.takeVarint();
    const [key, value = EMPTY] = [input.takeBytes(), input.takeBytes()];
    const headers: Header[] = [];
    for (let left = input.takeVarint(); left > 0; left--)
      headers.push([input.takeBytes()?.toString() ?? "", input.takeBytes() ?? EMPTY]);
    records.push({ offset, key, value, headers });
  }
  return { records, release: () => FREEABLE.includes(compression) && freeAllocation(input.bytes) };
}

const zigzag = (number: number) => ((number << 1) ^ (number >> 31)) >>> 0;
const varintSize = (number: number) => Math.ceil((32 - Math.clz32(zigzag(number) | 1)) / 7);

/** Reads or writes zigzag varints, and bytes that follow their length, where -1 stands for none. */
class Cursor {
  at = 0;

  constructor(readonly bytes: Buffer) {}

  putVarint(number: number): this {
    let rest = zigzag(number);
    for (; rest > 0x7f; rest >>>= 7) this.bytes[this.at++] = rest | 0x80;
    this.bytes[this.at++] = rest;
    return this;
  }

  putBytes(field: Buffer | undefined): this {
    this.putVarint(field?.length ?? -1);
    this.at += field?.copy(this.bytes, this.at) ?? 0;
    return this;
  }

  takeVarint(): number {
    let number = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes[this.advance(1)] as number;
      number += (byte & 0x7f) * scale;
      if (byte < 0x80) return number % 2 === 0 ? number / 2 : -(number + 1) / 2;
    }
  }

  takeBytes(): Buffer | undefined {
    const length = this.takeVarint();
    return length < 0 ? undefined : this.bytes.subarray(this.advance(length), this.at);
  }

  /** Returns where the cursor stood. */
  private advance(length: number): number {
    if (!(this.at + length <= this.bytes.length)) throw new MalformedError("the record batch is cut short");
    this.at += length;
    return this.at - length;
  }
}
