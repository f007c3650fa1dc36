const MAX_LABEL_LENGTH = 128;

/** Keeps what senders name, such as models, from making a metric's series grow without end. */
export class BoundedLabel {
  private readonly seen = new Set<string>();

  constructor(private readonly limit: number) {}

  /** The first `limit` distinct values are themselves, and the rest are `other`. */
  of(value: string | undefined): string {
    if (!value) return "unknown";
    if (this.seen.has(value)) return value;
    if (this.seen.size >= this.limit || value.length > MAX_LABEL_LENGTH) return "other";
    this.seen.add(value);
    return value;
  }
}
