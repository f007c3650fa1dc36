import type { OnReadOpts } from "node:net";
import { free } from "../free.js";

const LENGTH_BYTES = 4;
const MAX_FRAME_BYTES = 1 << 30;
/** Each read is copied out before the next, so all connections share this. */
const scratch = Buffer.allocUnsafeSlow(256 << 10);

/** A socket's `onread` for frames that follow their 32-bit length. Each frame is written once, into memory of its own. */
export function frameReader(onFrame: (frame: Buffer) => void, onError: (error: Error) => void): OnReadOpts {
  const length = Buffer.alloc(LENGTH_BYTES);
  let target: Buffer = length;
  let filled = 0;
  function callback(read: number): boolean {
    for (let at = 0; at < read; ) {
      const copied = scratch.copy(target, filled, at, read);
      at += copied;
      filled += copied;
      if (filled < target.length) break;
      filled = 0;
      if (target !== length) {
        onFrame(target);
        target = length;
        continue;
      }
      const size = length.readInt32BE();
      if (size < LENGTH_BYTES || size > MAX_FRAME_BYTES) {
        onError(new Error("its answer is not in Kafka's protocol"));
        return false;
      }
      target = Buffer.allocUnsafe(size);
    }
    return true;
  }
  return { buffer: scratch, callback };
}

/** Frees the whole allocation that `bytes` lies in, which nothing else may refer to. Small ones lie in Node's pool. */
export function freeAllocation(bytes: Buffer): void {
  if (bytes.buffer.byteLength > Buffer.poolSize) free(new Uint8Array(bytes.buffer));
}
