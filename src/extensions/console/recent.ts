import { type AnyBatch, Batch, type Signal } from "../../otlp/index.js";
import type { Clearance } from "./clearance.js";

/** What an entry costs besides its bytes. */
const ENTRY_OVERHEAD = 256;

/** A batch as an exporter was given it. It stays bytes until somebody asks. */
export class Sent {
  /** The traces in it that have not been copied to the archive; worked out at the first search. */
  unclaimed: Set<string> | undefined;

  constructor(
    readonly sequence: number,
    readonly time: number,
    readonly exporter: string,
    readonly signal: Signal,
    readonly count: number,
    readonly bytes: Buffer,
    /** That of the pipelines it passed, which a reload may since have replaced. */
    readonly clearance: Clearance,
  ) {}

  get showsText(): boolean {
    return this.clearance.shows(this.exporter, this.signal);
  }

  read(): AnyBatch {
    return Batch.trusted(this.signal, this.bytes, this.count) as AnyBatch;
  }
}

/** The batches that were queued last, within a limit of bytes. Adding one neither reads nor copies it. */
export class Recent {
  /** The sequence number of the newest batch. */
  newest = 0;
  /** Every exporter that was given a batch, also those that get alerts alone. */
  readonly exporters = new Set<string>();
  private readonly entries = new Map<number, Sent>();
  private bytes = 0;

  constructor(private readonly capacity: number) {}

  add(exporter: string, batch: AnyBatch, time: number, clearance: Clearance): void {
    const sent = new Sent(++this.newest, time, exporter, batch.signal, batch.count, batch.encode(), clearance);
    this.entries.set(sent.sequence, sent);
    this.exporters.add(exporter);
    this.bytes += sent.bytes.length + ENTRY_OVERHEAD;
    while (this.bytes > this.capacity && this.entries.size > 1) {
      const oldest = this.entries.get(this.newest - this.entries.size + 1) as Sent;
      this.entries.delete(oldest.sequence);
      this.bytes -= oldest.bytes.length + ENTRY_OVERHEAD;
    }
  }

  oldestFirst(): Iterable<Sent> {
    return this.entries.values();
  }

  *newestFirst(after: number): Iterable<Sent> {
    for (let sequence = this.newest; sequence > after; sequence--) {
      const sent = this.entries.get(sequence);
      if (!sent) return;
      yield sent;
    }
  }
}
