import type { Batch } from "./batch.js";
import type { Signal } from "./schema.js";

export interface Limits {
  readonly maxBytes: number;
  readonly maxItems: number;
}

/** Cuts a batch into requests within the limits, in order. An item too large alone goes out alone. */
export function cut<S extends Signal>(batch: Batch<S>, limits: Limits): Batch<S>[] {
  if (batch.count <= 1 || (batch.count <= limits.maxItems && batch.encode().length <= limits.maxBytes)) return [batch];
  const pieces: Batch<S>[] = [];
  const { items } = batch;
  let start = 0;
  let bytes = 0;
  items.forEach((item, index) => {
    if (index > start && (index - start >= limits.maxItems || bytes + item.byteLength > limits.maxBytes)) {
      pieces.push(batch.with(items.slice(start, index)));
      start = index;
      bytes = 0;
    }
    bytes += item.byteLength;
  });
  // The sums leave out envelopes, so a piece may still be too large.
  const cuts = start === 0 ? halve(batch) : [...pieces, batch.with(items.slice(start))];
  return cuts.flatMap((piece) => cut(piece.fork(), limits));
}

export function halve<S extends Signal>(batch: Batch<S>): [Batch<S>, Batch<S>] {
  const middle = Math.ceil(batch.count / 2);
  return [batch.with(batch.items.slice(0, middle)), batch.with(batch.items.slice(middle))];
}
