/** Sets of digests that stay small however much is added. */

const LIST_LIMIT = 96;

/** Remembers at least the newest `size` digests. It is a plain list while short, which most are. */
export class RecentSet {
  private newer: number[] | Set<number> = [];
  private older: Set<number> | undefined;

  constructor(private readonly size: number) {}

  has(key: number): boolean {
    const { newer } = this;
    return Array.isArray(newer) ? newer.includes(key) : newer.has(key) || this.older?.has(key) === true;
  }

  newest(count: number): number[] {
    return [...this.newer].slice(-count);
  }

  /** Returns whether the key is new. */
  add(key: number): boolean {
    if (this.has(key)) return false;
    if (Array.isArray(this.newer)) {
      // Unlike `push`, this leaves no spare room.
      this.newer = this.newer.toSpliced(this.newer.length, 0, key);
      if (this.newer.length > LIST_LIMIT) this.newer = new Set(this.newer);
    } else if (this.newer.add(key).size >= this.size) {
      this.older = this.newer;
      this.newer = new Set();
    }
    return true;
  }
}

const WORDS = 16;

/** A Bloom filter of 512 bits: it may claim a digest that it never saw, and never denies one that it did. */
export type Sketch = number[];

export const newSketch = (): Sketch => new Array<number>(WORDS).fill(0);
const bitsOf = (key: number) => (1 << (key >>> 22)) | (1 << (key >>> 17));

export function addToSketch(sketch: Sketch, key: number): void {
  sketch[key >>> 28] = (sketch[key >>> 28] as number) | bitsOf(key);
}

export function mayBeInSketch(sketch: Sketch | undefined, key: number): boolean {
  return ((sketch?.[key >>> 28] ?? 0) & bitsOf(key)) === bitsOf(key);
}
