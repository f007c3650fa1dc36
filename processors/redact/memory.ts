/** What redaction made of a text. */
export interface Redacted {
  readonly bytes: Uint8Array;
  /** The entity of each value that was hidden. */
  readonly entities: readonly string[];
}

/** The fields of a slot: the label, the text's length, where it is kept, and its index in `results`. */
const SLOT_SIZE = 4;
const BYTES_A_SLOT = 512;
const SAMPLES = 16;
/** From here on, a native comparison repays its call. */
const NATIVE_LENGTH = 160;
const RESULT_OVERHEAD = 256;
const CLEAN = -1;

/**
 * The texts seen lately, with what came of each: agents resend their whole history at every step.
 * A hash of a few words only chooses the slot. A hit compares every byte, so a collision costs a
 * second scan and can never leak.
 */
export class Memory {
  private readonly texts: Buffer;
  private readonly words: DataView;
  private readonly slots: Int32Array;
  private readonly mask: number;
  private results: Redacted[] = [];
  private used = 0;

  constructor(capacity: number) {
    this.texts = Buffer.allocUnsafeSlow(capacity);
    this.words = new DataView(this.texts.buffer);
    this.mask = 2 ** Math.floor(Math.log2(Math.max(1, capacity / BYTES_A_SLOT))) - 1;
    this.slots = new Int32Array((this.mask + 1) * SLOT_SIZE);
  }

  /** For a text of at least four bytes. */
  slotOf(words: DataView, start: number, end: number, label: number): number {
    const step = Math.max(4, ((end - start) / SAMPLES) | 0);
    let hash = (end - start) ^ (label << 20) ^ Math.imul(words.getInt32(end - 4, true), 0x85ebca6b);
    for (let at = start; at + 4 < end; at += step) {
      hash = Math.imul(hash ^ words.getInt32(at, true), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return ((hash ^ (hash >>> 17)) & this.mask) * SLOT_SIZE;
  }

  /** What came of exactly this text under this label: `null` if it was clean, nothing if it is not known. */
  recall(slot: number, bytes: Buffer, words: DataView, start: number, end: number, label: number) {
    const { slots } = this;
    const length = end - start;
    if (slots[slot] !== label || slots[slot + 1] !== length) return undefined;
    const kept = slots[slot + 2] as number;
    if (length >= NATIVE_LENGTH) {
      if (bytes.compare(this.texts, kept, kept + length, start, end) !== 0) return undefined;
    } else {
      for (let offset = 0; offset < length; offset += 4) {
        const at = Math.min(offset, length - 4);
        if (words.getInt32(start + at, true) !== this.words.getInt32(kept + at, true)) return undefined;
      }
    }
    const index = slots[slot + 3] as number;
    return index === CLEAN ? null : this.results[index];
  }

  /** Does nothing when the text does not fit. */
  remember(slot: number, bytes: Buffer, start: number, end: number, label: number, result: Redacted | null): void {
    const { slots, texts } = this;
    // The result lives on the heap, but counts against the same budget.
    const size = end - start + (result ? 2 * result.bytes.length + RESULT_OVERHEAD : 0);
    if (size > texts.length / 8) return;
    if (this.used + size > texts.length) {
      slots.fill(0);
      this.results = [];
      this.used = 0;
    }
    slots[slot] = label;
    slots[slot + 1] = end - start;
    slots[slot + 2] = this.used;
    slots[slot + 3] = result ? this.results.push(result) - 1 : CLEAN;
    bytes.copy(texts, this.used, start, end);
    this.used += size;
  }
}
