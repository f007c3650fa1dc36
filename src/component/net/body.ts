import { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import type { MemoryLease } from "../definitions.js";
import { OverloadedError } from "../errors.js";
import { free } from "../free.js";
import { tooLarge } from "./compression.js";

/**
 * Reads a stream to its end, charging `lease` for it. Past `limit` it rejects with `TooLargeError`,
 * and past the lease with `OverloadedError`, and discards the rest.
 */
export function readBody(stream: Readable, limit: number, lease?: MemoryLease): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const announced = stream instanceof IncomingMessage ? Number(stream.headers["content-length"]) : Number.NaN;
    const chunks: Buffer[] = [];
    let whole: Buffer | undefined;
    let length = 0;
    let refused = false;
    stream.on("data", (chunk: Buffer) => {
      if (refused) return;
      const overLimit = length + chunk.length > limit;
      if (overLimit || lease?.grow(chunk.length) === false) {
        refused = true;
        chunks.length = 0;
        whole = undefined;
        return reject(overLimit ? tooLarge(limit) : OverloadedError.ofMemory());
      }
      if (length === 0 && chunk.length < announced && announced <= limit) whole = Buffer.allocUnsafe(announced);
      whole?.set(chunk, length);
      length += chunk.length;
      // HTTP/1 gives each chunk its own memory.
      if (whole) free(chunk);
      else chunks.push(chunk);
    });
    stream.on("end", () => resolve(whole ?? (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks))));
    stream.on("error", reject);
    stream.on("close", () => {
      if (!stream.readableEnded) reject(new Error("the connection closed before the body ended"));
    });
  });
}
