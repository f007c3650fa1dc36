import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { describeError, SetupError } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import { ByteReader } from "./bytes.js";
import { isJson, readJson } from "./json.js";
import { isProtobuf, readProtobuf } from "./protobuf.js";

export const STANDARD_INPUT = "-";
const HEAD_BYTES = 1024;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** The file is something else altogether, as opposed to damaged OTLP. */
export class NotOtlpError extends SetupError {}

/**
 * Streams saved OTLP in protobuf or JSON, gzipped or not, whatever the file is called. `onBytes` is
 * told how much of the file was read. Throws a `SetupError` that names the file and the place.
 */
export async function* readSaved(path: string, onBytes?: (bytes: number) => void): AsyncGenerator<AnyBatch> {
  const stream: Readable = path === STANDARD_INPUT ? process.stdin : createReadStream(path);
  const name = path === STANDARD_INPUT ? "standard input" : path;
  let place = "";
  let found = false;
  try {
    const reader = await inflated(new ByteReader(counted(stream, onBytes)));
    if ((await reader.peek(1)).length === 0) return;
    const locate = (where: string) => {
      place = `, ${where}`;
    };
    for await (const batch of await batchesOf(reader, locate)) {
      found = true;
      if (batch.count > 0) yield batch;
    }
  } catch (error) {
    throw new SetupError(`cannot read ${name}${place}: ${describeError(error)}`);
  } finally {
    stream.destroy();
  }
  if (!found) throw new NotOtlpError(`${name} holds no OTLP; it takes protobuf, JSON or JSON lines, plain or gzipped`);
}

async function* counted(stream: AsyncIterable<Buffer>, onBytes?: (bytes: number) => void): AsyncIterable<Buffer> {
  for await (const chunk of stream) {
    onBytes?.(chunk.length);
    yield chunk;
  }
}

async function inflated(reader: ByteReader): Promise<ByteReader> {
  if (!GZIP_MAGIC.equals(await reader.peek(GZIP_MAGIC.length))) return reader;
  // An error reaches the reader through the stream.
  return new ByteReader(pipeline(reader, createGunzip({ chunkSize: 64 << 10 }), () => {}));
}

async function batchesOf(reader: ByteReader, locate: (place: string) => void): Promise<AsyncIterable<AnyBatch> | []> {
  const head = await reader.peek(HEAD_BYTES);
  const encoding = getBOMEncoding(head) ?? "utf-8";
  if (isJson(new TextDecoder(encoding).decode(head))) return readJson(decoded(reader, encoding), locate);
  return isProtobuf(head) ? readProtobuf(reader, locate) : [];
}

async function* decoded(chunks: AsyncIterable<Buffer>, encoding: string): AsyncIterable<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
}

/** When the batch's first item was complete, in milliseconds since the Unix epoch; 0 if none says. */
export function timeOf(batch: AnyBatch): number {
  if (batch.signal === "metrics") return 0;
  const times =
    batch.signal === "traces"
      ? batch.items.map((span) => span.endTime)
      : batch.items.map((record) => record.time || record.observedTime);
  return Number(
    times.reduce((first, time) => (time > 0n && (first === 0n || time < first) ? time : first), 0n) / 1_000_000n,
  );
}
