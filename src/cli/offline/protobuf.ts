import { type AnyBatch, Batch, type ItemOf, MalformedError, type Signal } from "../../otlp/index.js";
import { Wire } from "../../otlp/wire.js";
import type { ByteReader } from "./bytes.js";
import { requireFittingPiece } from "./limits.js";

/** The tag of a request's only field. Requests that are joined are thus one request. */
const RESOURCE_TAG = 0x0a;
/** The Collector's file exporter puts this many bytes of length before each request. */
const LENGTH_BYTES = 4;
const MAX_HEADER_BYTES = 6;

export function isProtobuf(head: Buffer): boolean {
  return head[0] === RESOURCE_TAG || hasLengthPrefix(head);
}

/** Reads joined or length-prefixed requests. `locate` is told where each piece begins. */
export async function* readProtobuf(reader: ByteReader, locate: (place: string) => void): AsyncIterable<AnyBatch> {
  const prefixed = hasLengthPrefix(await reader.peek(MAX_HEADER_BYTES));
  while ((await reader.peek(1)).length > 0) {
    locate(`byte ${reader.offset}`);
    const length = prefixed ? (await whole(reader, LENGTH_BYTES)).readUInt32BE() : await fieldLength(reader);
    requireFittingPiece(length);
    yield decodeAnySignal(await whole(reader, length));
  }
}

function hasLengthPrefix(head: Buffer): boolean {
  return head[LENGTH_BYTES] === RESOURCE_TAG && head.readUInt8() < RESOURCE_TAG - 1;
}

async function fieldLength(reader: ByteReader): Promise<number> {
  const header = await reader.peek(MAX_HEADER_BYTES);
  if (header[0] !== RESOURCE_TAG) throw new MalformedError("this is not an OTLP request");
  const wire = new Wire(Buffer.concat([header], MAX_HEADER_BYTES)).at(1);
  return wire.uint32() + wire.pos;
}

async function whole(reader: ByteReader, length: number): Promise<Buffer> {
  const bytes = await reader.take(length);
  if (bytes.length < length) throw new MalformedError("the file ends in the middle of a request");
  return bytes;
}

/** Protobuf does not name its signal, but only a span has two ids as its first fields, and only a metric a name. */
function decodeAnySignal(bytes: Buffer): AnyBatch {
  const readings = [
    () => keepIf(Batch.decode("traces", bytes), ({ traceId, spanId }) => traceId !== "" && spanId !== ""),
    () => keepIf(Batch.decode("metrics", bytes), ({ name }) => name !== ""),
    () => Batch.decode("logs", bytes),
  ];
  for (const read of readings) {
    try {
      const batch = read();
      if (batch) return batch;
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
    }
  }
  return Batch.decode("traces", bytes);
}

function keepIf<S extends Signal>(batch: Batch<S>, fits: (item: ItemOf[S]) => boolean): Batch<S> | undefined {
  return batch.count === 0 || batch.items.some(fits) ? batch : undefined;
}
