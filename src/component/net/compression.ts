import { promisify } from "node:util";
import zlib from "node:zlib";
import { MalformedError, TooLargeError } from "../../otlp/index.js";
import { Wire } from "../../otlp/wire.js";

export interface Codec {
  compress(bytes: Buffer, level?: number): Promise<Buffer>;
  /** Stops at `limit` bytes of output with `TooLargeError`. Throws `MalformedError` for bad input. */
  decompress(bytes: Buffer, limit: number): Promise<Buffer>;
}

export function tooLarge(limit: number): TooLargeError {
  return new TooLargeError(`the request is larger than the limit of ${limit} bytes`);
}

/** Up to this many bytes, the work costs less than handing it to another thread. */
const INLINE_BYTES = 16 << 10;

/** zlib returns to the event loop after each chunk of output, so chunks are sized to the job. */
function chunkSize(expectedBytes: number): number {
  return Math.min(Math.max(expectedBytes, 1024), 1 << 20);
}

function zlibCodec(deflate: "gzip" | "deflate", inflate: "gunzip" | "inflate"): Codec {
  const run = async (method: typeof deflate | typeof inflate, bytes: Buffer, options: zlib.ZlibOptions) =>
    bytes.length <= INLINE_BYTES ? zlib[`${method}Sync`](bytes, options) : promisify(zlib[method])(bytes, options);
  return {
    // Level 1 takes half the time of zlib's default.
    compress: (bytes, level = 1) => run(deflate, bytes, { level, chunkSize: chunkSize(bytes.length >>> 2) }),
    decompress: (bytes, limit) =>
      run(inflate, bytes, { maxOutputLength: limit, chunkSize: chunkSize(bytes.length * 8) }).catch((error) => {
        throw error instanceof RangeError ? tooLarge(limit) : error;
      }),
  };
}

/** Gathers output up to a limit. */
class Bounded {
  private readonly chunks: Buffer[] = [];
  private length = 0;

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    this.length += chunk.length;
    if (this.length > this.limit) throw tooLarge(this.limit);
    this.chunks.push(chunk);
  }

  get bytes(): Buffer {
    return this.chunks.length === 1 ? (this.chunks[0] as Buffer) : Buffer.concat(this.chunks);
  }
}

const zstd: Codec = {
  compress: async (bytes, level = 1) => (await import("zstd-napi")).compress(bytes, { compressionLevel: level }),
  async decompress(bytes, limit) {
    // The package's simple calls allocate whatever a frame asks for.
    const { default: binding } = await import("zstd-napi/binding.js");
    const context = new binding.DCtx();
    const output = new Bounded(limit);
    for (let rest = bytes, pending = 1; rest.length > 0 || pending > 0; ) {
      const chunk = Buffer.allocUnsafe(chunkSize(bytes.length * 16));
      const [hint, written, read] = context.decompressStream(chunk, rest);
      if (written === 0 && read === 0) throw new Error("cut off");
      output.add(chunk.subarray(0, written));
      rest = rest.subarray(read);
      pending = hint;
    }
    return output.bytes;
  },
};

const SNAPPY_STREAM_HEADER = Buffer.from("ff060000734e61507059", "hex");
/** A few kilobytes of a snappy stream cannot inflate to much. */
const SNAPPY_FEED_BYTES = 64 << 10;

/** The stream format, which gRPC uses. */
const framedSnappy: Codec = {
  async compress(bytes) {
    const compressor = new (await import("snappy")).Compressor();
    return Buffer.concat([compressor.update(bytes), await compressor.finish()]);
  },
  async decompress(bytes, limit) {
    const decompressor = new (await import("snappy")).Decompressor();
    const output = new Bounded(limit);
    for (let start = 0; start < bytes.length; start += SNAPPY_FEED_BYTES) {
      output.add(decompressor.update(bytes.subarray(start, start + SNAPPY_FEED_BYTES)));
    }
    output.add(await decompressor.finish());
    return output.bytes;
  },
};

/** The block format. Older Collectors send the stream format under the same name. */
const snappy: Codec = {
  compress: async (bytes) => (await import("snappy")).compress(bytes),
  async decompress(bytes, limit) {
    if (SNAPPY_STREAM_HEADER.equals(bytes.subarray(0, SNAPPY_STREAM_HEADER.length)))
      return framedSnappy.decompress(bytes, limit);
    // A block starts with its inflated length, as a varint.
    if (new Wire(bytes).uint32() > limit) throw tooLarge(limit);
    return (await import("snappy")).uncompress(bytes, { asBuffer: true }) as Promise<Buffer>;
  },
};

function named(name: string, codec: Codec): [string, Codec] {
  const decompress: Codec["decompress"] = (bytes, limit) =>
    codec.decompress(bytes, limit).catch((error) => {
      throw error instanceof TooLargeError ? error : new MalformedError(`the body is not valid ${name}`);
    });
  return [name, { compress: codec.compress, decompress }];
}

/** By the name that `Content-Encoding` gives them. */
export const CODECS: ReadonlyMap<string, Codec> = new Map([
  named("gzip", zlibCodec("gzip", "gunzip")),
  named("deflate", zlibCodec("deflate", "inflate")),
  named("zlib", zlibCodec("deflate", "inflate")),
  named("zstd", zstd),
  named("snappy", snappy),
  named("x-snappy-framed", framedSnappy),
]);
