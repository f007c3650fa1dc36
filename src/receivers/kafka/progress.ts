/** Which offset of a partition may be committed, when records become safe out of order. */
export class Progress {
  private readonly open = new Set<{ readonly nextOffset: number; safe: boolean }>();

  /** `offset` is the first that is not known to be safe. */
  constructor(public offset: number) {}

  get settled(): boolean {
    return this.open.size === 0;
  }

  /** Follows the records from the end of the last range up to `nextOffset`. Call the result when they are safe. */
  track(nextOffset: number): () => void {
    const range = { nextOffset, safe: false };
    this.open.add(range);
    return () => {
      range.safe = true;
      for (const oldest of this.open) {
        if (!oldest.safe) break;
        this.offset = oldest.nextOffset;
        this.open.delete(oldest);
      }
    };
  }
}
