import { TooLargeError } from "../../otlp/index.js";

/** Files are read a resource at a time. This is far above the largest request that a collector takes. */
const MAX_PIECE_MIB = 256;

export function requireFittingPiece(bytes: number): void {
  if (bytes > MAX_PIECE_MIB << 20) throw new TooLargeError(`one resource's data is larger than ${MAX_PIECE_MIB} MiB`);
}
