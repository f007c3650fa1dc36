import { promisify } from "node:util";
import zlib from "node:zlib";
import { MalformedError, TooLargeError } from "../../otlp/index.js";

interface Codec {
  compress(bytes: Buffer): Promise<Buffer>;
  /** Stops at `limit` bytes of output with `TooLargeError`. Throws `MalformedError` for bad input. */
  decompress(bytes: Buffer, limit: number): Promise<Buffer>;
}

const gzip = promisify(zlib.gzip);
const gunzip = promisify(zlib.gunzip);

/** zlib returns to the event loop after each chunk of output, so chunks are sized to the job. */
function chunkSize(expectedBytes: number): number {
  return Math.min(Math.max(expectedBytes, 4096), 1 << 20);
}

/** By the name that `Content-Encoding` and `grpc-encoding` give them. */
export const CODECS: ReadonlyMap<string, Codec> = new Map([
  [
    "gzip",
    {
      // Level 1 takes half the time of the default, for output about a fifth larger.
      compress: (bytes) => gzip(bytes, { level: 1, chunkSize: chunkSize(bytes.length >>> 2) }),
      decompress: (bytes, limit) =>
        gunzip(bytes, { maxOutputLength: limit, chunkSize: chunkSize(bytes.length * 8) }).catch((error) => {
          throw error instanceof RangeError ? tooLarge(limit) : new MalformedError("the body is not valid gzip");
        }),
    },
  ],
]);

export function tooLarge(limit: number): TooLargeError {
  return new TooLargeError(`the request is larger than the limit of ${limit} bytes`);
}
