import { check } from "./check.js";
import { CONTENTS, type Item, ResourceEnvelope, ScopeEnvelope } from "./envelope.js";
import { LogRecord } from "./log-record.js";
import { Metric } from "./metric.js";
import { repair } from "./repair.js";
import type { Signal } from "./schema.js";
import { Span } from "./span.js";
import type { ViewClass } from "./view.js";
import { Output, Wire } from "./wire.js";

export interface ItemOf {
  traces: Span;
  logs: LogRecord;
  metrics: Metric;
}

export type Traces = Batch<"traces">;
export type Logs = Batch<"logs">;
export type Metrics = Batch<"metrics">;
/** A batch whose `signal` tells its type. */
export type AnyBatch = Traces | Logs | Metrics;

/** The headers that a request came with, by lower-case name. */
export type Metadata = Readonly<Record<string, readonly string[]>>;

const ITEM_VIEWS: { [S in Signal]: ViewClass<ItemOf[S]> } = { traces: Span, logs: LogRecord, metrics: Metric };

/**
 * The spans, log records or metrics of one request. It stays bytes until `items` is read, and goes
 * out as those same bytes unless something was edited. Whoever is handed a batch owns its items;
 * batches made by `filter` and `groupBy` share theirs with it, and `fork` makes one that does not.
 */
export class Batch<S extends Signal = Signal> {
  private constructor(
    readonly signal: S,
    readonly count: number,
    readonly metadata: Metadata | undefined,
    private source: Buffer | undefined,
    private views: readonly ItemOf[S][] | undefined,
    private readonly mayHaveUnknownFields: boolean,
  ) {}

  /** Checks an export request from outside. Throws `MalformedError` or `TooLargeError`. */
  static decode<S extends Signal>(signal: S, bytes: Buffer, metadata?: Metadata): Batch<S> {
    const { count, irregular, hasUnknownFields } = check(signal, bytes);
    const regular = irregular ? repair(signal, bytes, "keep") : bytes;
    return new Batch(signal, count, metadata, regular, undefined, hasUnknownFields);
  }

  /** Wraps what `encode` returned, without checking it again. */
  static trusted<S extends Signal>(signal: S, bytes: Buffer, count: number, metadata?: Metadata): Batch<S> {
    return new Batch(signal, count, metadata, bytes, undefined, true);
  }

  /** Joins batches into one, which takes the metadata of the first. */
  static concat<S extends Signal>(batches: readonly [Batch<S>, ...Batch<S>[]]): Batch<S> {
    const [first] = batches;
    if (batches.length === 1) return first;
    const count = batches.reduce((sum, batch) => sum + batch.count, 0);
    return Batch.trusted(first.signal, Buffer.concat(batches.map((batch) => batch.encode())), count, first.metadata);
  }

  get items(): readonly ItemOf[S][] {
    this.views ??= readItems(this.source as Buffer, ITEM_VIEWS[this.signal]);
    return this.views;
  }

  /** The distinct resources of the items. */
  get resources(): Item["resource"][] {
    return [...new Set(this.items.map((item) => item.resource))];
  }

  /** The distinct scopes of the items. */
  get scopes(): Item["scope"][] {
    return [...new Set(this.items.map((item) => item.scope))];
  }

  [Symbol.iterator](): Iterator<ItemOf[S]> {
    return this.items[Symbol.iterator]();
  }

  /** A batch of some of this one's items. */
  with(items: readonly ItemOf[S][]): Batch<S> {
    return new Batch(this.signal, items.length, this.metadata, undefined, items, this.mayHaveUnknownFields);
  }

  filter(keep: (item: ItemOf[S]) => boolean): Batch<S> {
    const kept = this.items.filter(keep);
    return kept.length === this.count ? this : this.with(kept);
  }

  groupBy<K>(keyOf: (item: ItemOf[S]) => K): Map<K, Batch<S>> {
    const groups = new Map<K, ItemOf[S][]>();
    for (const item of this.items) {
      const key = keyOf(item);
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
    return new Map([...groups].map(([key, items]) => [key, groups.size === 1 ? this : this.with(items)]));
  }

  /** A copy whose edits are its own. It shares the bytes, which nothing ever changes. */
  fork(): Batch<S> {
    return new Batch(this.signal, this.count, this.metadata, this.encode(), undefined, this.mayHaveUnknownFields);
  }

  /** This batch less the fields of later OTLP versions, whose content we cannot read. */
  withoutUnknownFields(): Batch<S> {
    if (!this.mayHaveUnknownFields) return this;
    const bytes = this.encode();
    const known = check(this.signal, bytes).hasUnknownFields ? repair(this.signal, bytes, "drop") : bytes;
    return new Batch(this.signal, this.count, this.metadata, known, undefined, false);
  }

  /** An OTLP export request in protobuf. Do not change the buffer: other branches may share it. */
  encode(): Buffer {
    if (this.source && this.views?.some(isEdited)) this.source = undefined;
    return this.source ?? writeItems(this.items);
  }
}

/** An edit to an item or its scope counts towards the outer envelope's revision too. */
function isEdited(item: Item): boolean {
  return item.envelope.outer.revision > 0;
}

function readItems<T extends Item>(bytes: Buffer, Kind: ViewClass<T>): T[] {
  const wire = new Wire(bytes);
  const items: T[] = [];
  while (wire.seek(1, bytes.length)) {
    const end = wire.limit();
    const outer = new ResourceEnvelope(wire, wire.pos, end);
    for (const envelope of outer.detach(CONTENTS, ScopeEnvelope)) {
      envelope.outer = outer;
      for (const item of envelope.detach(CONTENTS, Kind)) {
        item.envelope = envelope;
        items.push(item);
      }
    }
    wire.pos = end;
  }
  return items;
}

/** Neighbours that share a resource or scope share its envelope. Empty envelopes are left out. */
function writeItems(items: readonly Item[]): Buffer {
  const bytes = items.reduce((sum, item) => sum + item.byteLength + 4, 0);
  const edits = items.reduce((sum, item) => sum + (item.revision > 0 ? 256 + (item.byteLength >>> 2) : 0), 0);
  const out = new Output(bytes + edits + 512);
  const expected = items[0]?.envelope === items.at(-1)?.envelope ? bytes : bytes / items.length;
  let open: ScopeEnvelope | undefined;
  for (const item of items) {
    const { envelope } = item;
    if (envelope !== open) {
      if (open) out.ldelim();
      if (envelope.outer !== open?.outer) {
        if (open) out.ldelim();
        envelope.outer.writeFields(out.open(1, expected));
      }
      envelope.writeFields(out.open(CONTENTS, expected));
      open = envelope;
    }
    item.write(out, CONTENTS);
  }
  if (open) out.ldelim().ldelim();
  return out.done();
}
