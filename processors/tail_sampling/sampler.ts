import type { Entry, Flow, Shelf, Span, StatefulContext, Traces, Transaction } from "agentcol";
import { LRUCache } from "lru-cache";
import type { SamplerConfig } from "./config.js";
import { createPolicy, type Policy, type Summary } from "./policies.js";

/** What a held entry's note says, so that the index can be rebuilt without reading any span. */
type Note = [
  pipeline: string,
  id: string,
  spans: number,
  start: number,
  end: number,
  hasRoot: boolean,
  matched: boolean,
];

interface Pending extends Summary {
  readonly entries: Set<Entry>;
  lastSeen: number;
}

const REMEMBERED_DECISIONS = 200_000;

/** Undecided spans wait in the store, with only a summary of their trace in memory. */
export class Sampler {
  private readonly pending = new Map<string, Pending>();
  private readonly kept = new LRUCache<string, boolean>({ max: REMEMBERED_DECISIONS });
  private readonly policies: Policy[];
  private readonly shelf: Shelf;

  constructor(
    private readonly config: SamplerConfig,
    private readonly context: StatefulContext,
  ) {
    this.policies = config.policies.map((policy) => createPolicy(policy, (id) => context.findings.signaturesOf(id)));
    this.shelf = context.storage.shelf("held");
    for (const entry of this.shelf.entries()) this.index(entry);
  }

  process(batch: Traces, { pipeline, transaction }: Flow): Traces {
    const passing: Span[] = [];
    for (const [id, spans] of batch.groupBy((span) => span.traceId)) {
      const summary = this.summarize(id, spans);
      const decision = this.kept.get(id);
      if (decision === false && !summary.matched) continue;
      if (decision === false) for (const span of spans) span.attributes.set("agentcol.partial", true);
      if (decision || this.keeps(summary, false)) {
        this.kept.set(id, true);
        for (const span of spans) passing.push(span);
        continue;
      }
      const note: Note = [pipeline, id, summary.spans, summary.start, summary.end, summary.hasRoot, summary.matched];
      const entry = this.shelf.add(transaction, spans, note);
      transaction.onCommit(() => this.index(entry));
    }
    return passing.length === batch.count ? batch : batch.with(passing);
  }

  /** Decides the traces that can be decided. One whose commit fails is tried again at the next tick. */
  async tick(): Promise<void> {
    const { clock, findings, storage } = this.context;
    const releases: Promise<void>[] = [];
    for (const trace of this.pending.values()) {
      const wait = trace.hasRoot ? this.config.decision_wait : this.config.orphan_wait;
      const complete = clock.now() - trace.lastSeen >= wait && !findings.isJudging(trace.id);
      const keep = this.kept.get(trace.id) ?? (this.keeps(trace, complete) || (complete ? false : undefined));
      if (keep === undefined) continue;
      this.kept.set(trace.id, keep);
      releases.push(storage.transact((transaction) => this.release(trace, keep, transaction)));
    }
    await Promise.allSettled(releases);
  }

  private async release(trace: Pending, keep: boolean, transaction: Transaction): Promise<void> {
    for (const entry of [...trace.entries]) {
      const batch = keep && this.shelf.read(entry);
      if (batch) await this.context.resume(batch, { pipeline: (entry.note as Note)[0], transaction });
      this.shelf.remove(transaction, entry);
      transaction.onCommit(() => {
        trace.entries.delete(entry);
        if (trace.entries.size === 0) this.pending.delete(trace.id);
      });
    }
  }

  private keeps(trace: Summary, complete: boolean): boolean {
    return trace.matched || this.policies.some((policy) => policy.keepsTrace?.(trace, complete));
  }

  private summarize(id: string, { items }: Traces): Summary {
    return {
      id,
      spans: items.length,
      start: items.reduce((least, span) => Math.min(least, Number(span.startTime) / 1e6), Number.POSITIVE_INFINITY),
      end: items.reduce((most, span) => Math.max(most, Number(span.endTime) / 1e6), 0),
      hasRoot: items.some((span) => span.isRoot),
      matched: items.some((span) => this.policies.some((policy) => policy.keepsSpan?.(span))),
    };
  }

  private index(entry: Entry): void {
    const [, id, spans, start, end, hasRoot, matched] = entry.note as Note;
    const trace = this.pending.get(id) ?? {
      id,
      spans: 0,
      start,
      end,
      hasRoot,
      matched,
      entries: new Set(),
      lastSeen: 0,
    };
    this.pending.set(id, trace);
    trace.entries.add(entry);
    trace.spans += spans;
    trace.start = Math.min(trace.start, start);
    trace.end = Math.max(trace.end, end);
    trace.hasRoot ||= hasRoot;
    trace.matched ||= matched;
    trace.lastSeen = this.context.clock.now();
  }
}
