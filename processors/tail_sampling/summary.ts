/** One span's share of the totals. The key stands for its id, and is null if it has none. */
export type Tally = readonly [key: number | null, bytes: number, tokens?: number, cost?: number];

/** What the spans of one trace in one request showed. It holds no text, so it may stand in a note. */
export type Evidence = readonly [
  hasRoot: boolean,
  marks: readonly number[],
  /** In microseconds, which a double holds exactly; 0 when unknown. */
  start?: number,
  end?: number,
  service?: number,
  agent?: number,
  tallies?: readonly Tally[],
];

const NO_MARKS: readonly number[] = [];

class Totals {
  readonly counted = new Set<number>();
  spans = 0;
  bytes = 0;
  tokens = 0;
  cost = 0;
}

/**
 * What policies know of a trace. Adding the same spans again changes nothing, whether they were
 * resent or came through a second pipeline.
 */
export class Summary {
  hasRoot = false;
  private marks = NO_MARKS;
  private start = 0;
  private end = 0;
  private service = 0;
  private agent = 0;
  private totals: Totals | undefined;

  constructor(readonly id: string) {}

  get spans(): number {
    return this.totals?.spans ?? 0;
  }

  get bytes(): number {
    return this.totals?.bytes ?? 0;
  }

  get tokens(): number {
    return this.totals?.tokens ?? 0;
  }

  get cost(): number {
    return this.totals?.cost ?? 0;
  }

  /** From the first start to the last end, rounded down. */
  get milliseconds(): number {
    return this.start === 0 ? 0 : Math.floor((this.end - this.start) / 1000);
  }

  /** Stands for the service and the agent: the root's, or else the first that were seen. */
  get source(): number {
    return Math.imul(this.service, 31) ^ this.agent;
  }

  /** Whether some span passed the test that `SpanReader.watch` gave this mark to. */
  has(mark: number): boolean {
    return this.marks.includes(mark);
  }

  mark(mark: number): void {
    if (!this.has(mark)) this.marks = this.marks.concat(mark);
  }

  add([hasRoot, marks, start = 0, end = 0, service = 0, agent = 0, tallies]: Evidence): this {
    this.hasRoot ||= hasRoot;
    for (const mark of marks) this.mark(mark);
    if (start > 0 && (this.start === 0 || start < this.start)) this.start = start;
    if (end > this.end) this.end = end;
    this.service = hasRoot ? service : this.service || service;
    this.agent = hasRoot ? agent || this.agent : this.agent || agent;
    if (tallies) for (const tally of tallies) this.count(tally);
    return this;
  }

  copy(): Summary {
    const { hasRoot, marks, start, end, service, agent } = this;
    const copy = new Summary(this.id).add([hasRoot, marks, start, end, service, agent]);
    copy.totals = structuredClone(this.totals);
    return copy;
  }

  private count([key, bytes, tokens = 0, cost = 0]: Tally): void {
    this.totals ??= new Totals();
    const { totals } = this;
    if (key !== null) {
      if (totals.counted.has(key)) return;
      totals.counted.add(key);
    }
    totals.spans++;
    totals.bytes += bytes;
    totals.tokens += tokens;
    totals.cost += cost;
  }
}
