import { MessageChannel } from "node:worker_threads";

/** Below this, it is not worth the call. */
const MIN_BYTES = 16 << 10;

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees a buffer that nothing else refers to, by transferring it to a closed port. Left to the
 * garbage collector, each 64 MB of dead buffers costs a full collection, which on large spans takes
 * more time than all the rest of forwarding.
 */
export function free(buffer: Uint8Array): void {
  const memory = buffer.buffer as ArrayBuffer;
  if (buffer.length >= MIN_BYTES && buffer.length === memory.byteLength) nowhere.postMessage(null, [memory]);
}
