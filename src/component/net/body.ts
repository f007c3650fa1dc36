import { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { free } from "../free.js";
import { tooLarge } from "./compression.js";

/** Reads a stream to its end. Past `limit` it rejects with `TooLargeError` and discards the rest. */
export function readBody(stream: Readable, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const announced = stream instanceof IncomingMessage ? Number(stream.headers["content-length"]) : Number.NaN;
    const chunks: Buffer[] = [];
    let whole: Buffer | undefined;
    let length = 0;
    stream.on("data", (chunk: Buffer) => {
      if (length + chunk.length > limit) {
        chunks.length = 0;
        length = Number.POSITIVE_INFINITY;
        return reject(tooLarge(limit));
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
