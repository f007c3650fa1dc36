import { Output, Wire } from "./wire.js";

/**
 * Attribute keys repeat endlessly, so each is decoded once and then found by its bytes. The cache is
 * direct-mapped and of fixed size: a collision only costs a second decoding.
 */
const SLOTS = 8192;
const SLOT_WORDS = 32;
const MAX_KEY_BYTES = SLOT_WORDS * 4;

const cachedWords = new Int32Array(SLOTS * SLOT_WORDS);
const cachedLengths = new Uint8Array(SLOTS);
const cachedKeys = new Array<string>(SLOTS).fill("");
const words = new Int32Array(SLOT_WORDS);

/** Reads the length-prefixed string at the wire's position. */
export function internKey(wire: Wire): string {
  const end = wire.limit();
  const start = wire.pos;
  const length = end - start;
  wire.pos = end;
  if (length < 4 || length > MAX_KEY_BYTES) return wire.buf.toString("utf8", start, end);

  // The last word overlaps the one before it when the length is not a multiple of four.
  const count = (length + 3) >>> 2;
  let hash = length;
  for (let index = 0; index < count; index++) {
    const word = wire.words.getInt32(Math.min(start + index * 4, end - 4), true);
    words[index] = word;
    hash = Math.imul(hash ^ word, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  const slot = hash & (SLOTS - 1);
  const base = slot * SLOT_WORDS;
  let same = 0;
  while (same < count && cachedWords[base + same] === words[same]) same++;
  if (same < count || cachedLengths[slot] !== length) {
    for (let index = 0; index < count; index++) cachedWords[base + index] = words[index] as number;
    cachedLengths[slot] = length;
    cachedKeys[slot] = asPropertyName(wire.buf.toString("utf8", start, end));
  }
  return cachedKeys[slot] as string;
}

/** V8 compares property names, like literals, by identity instead of by content. */
function asPropertyName(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0] as string;
}

const encodedKeys = new Map<string, Wire>();

/** Writes a `KeyValue`'s key. Each is encoded once, as it is decoded once. */
export function writeKey(out: Output, key: string): void {
  let encoded = encodedKeys.get(key);
  if (!encoded) {
    // Memory of its own, since a slice would keep its whole pool alive.
    encoded = new Wire(Buffer.from(Uint8Array.from(new Output().text(1, key).done()).buffer));
    if (encodedKeys.size >= SLOTS) encodedKeys.clear();
    if (key.length <= MAX_KEY_BYTES) encodedKeys.set(key, encoded);
  }
  out.copy(encoded.buf, 0, encoded.len, encoded.words);
}
