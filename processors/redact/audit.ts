import { type BaseContext, type Item, LogRecord, Span } from "agentcol";
import type { RedactConfig } from "./config.js";

const PREFIX = "agentcol.redacted.";

interface Tally {
  readonly entity: string;
  readonly attribute: string;
  inItem: number;
  inBatch: number;
}

/** Counts what was hidden: on each item, in metrics, and if asked in the log. It never sees a value. */
export class Audit {
  private readonly tallies = new Map<string, Tally>();
  private touched: Tally[] = [];
  private places: { field: string; entities: readonly string[] }[] = [];
  private readonly counter;

  constructor(
    private readonly config: RedactConfig["audit"],
    private readonly context: BaseContext,
  ) {
    this.counter = context.meter.counter("agentcol_redactions_total", "Values hidden.", ["processor", "entity"]);
  }

  /** `field` must be free of personal data. */
  note(field: string, entities: readonly string[]): void {
    for (const entity of entities) {
      let tally = this.tallies.get(entity);
      if (!tally) {
        tally = { entity, attribute: PREFIX + entity, inItem: 0, inBatch: 0 };
        this.tallies.set(entity, tally);
      }
      if (tally.inItem++ === 0) this.touched.push(tally);
    }
    if (this.config.log && entities.length > 0) this.places.push({ field, entities });
  }

  /** Books what was noted since the last call to `item`, or to a resource or scope if there is none. */
  close(item?: Item): void {
    if (this.touched.length === 0) return;
    const record = item instanceof Span || item instanceof LogRecord ? item : undefined;
    const attributes = this.config.attributes ? record?.attributes : undefined;
    for (const tally of this.touched) {
      attributes?.set(tally.attribute, tally.inItem + (attributes.getNumber(tally.attribute) ?? 0));
      tally.inBatch += tally.inItem;
      tally.inItem = 0;
    }
    this.touched = [];
    if (!this.config.log) return;
    this.context.log.info({ trace_id: record?.traceId, span_id: record?.spanId, redacted: this.places }, "redacted");
    this.places = [];
  }

  closeBatch(): void {
    for (const tally of this.tallies.values()) {
      if (tally.inBatch > 0) this.counter.inc({ processor: this.context.id, entity: tally.entity }, tally.inBatch);
      tally.inBatch = 0;
    }
  }
}
