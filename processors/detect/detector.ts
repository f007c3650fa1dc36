import { hash } from "node:crypto";
import type { Signature } from "agentcol";
import {
  type Alert,
  alertToLogs,
  type FindingSource,
  type Flow,
  type Shelf,
  SIGNATURES_ATTRIBUTE,
  type StatefulContext,
  stepOf,
  type Traces,
  type Transaction,
} from "agentcol";
import { LRUCache } from "lru-cache";
import { type Suspicion, Trace } from "./trace.js";

export interface DetectorOptions {
  readonly notify: readonly string[];
  readonly settle: number;
  readonly silence: number;
}

const MAX_TRACES = 100_000;

/**
 * Folds each span into its trace as it arrives. Spans pass straight on, except those of a trace
 * under suspicion: they wait on a shelf until the judgement stands, so that it can mark them.
 */
export class Detector implements FindingSource {
  private readonly traces = new LRUCache<string, Trace>({ max: MAX_TRACES });
  private readonly waiting = new Map<string, Trace>();
  private readonly shelf: Shelf;

  constructor(
    private readonly signatures: readonly Signature[],
    private readonly options: DetectorOptions,
    private readonly context: StatefulContext,
  ) {
    this.shelf = context.storage.shelf("held");
  }

  signaturesOf(traceId: string): readonly string[] {
    return [...(this.traces.peek(traceId)?.raised.keys() ?? [])];
  }

  isJudging(traceId: string): boolean {
    return this.waiting.has(traceId);
  }

  /** Judges again what an earlier run was holding. */
  async recover(): Promise<void> {
    await this.context.storage.transact(async (transaction) => {
      for (const entry of this.shelf.entries()) {
        const flow = { pipeline: String(entry.note), transaction };
        const batch = this.shelf.read(entry);
        this.shelf.remove(transaction, entry);
        if (batch?.signal === "traces") await this.context.resume(this.process(batch, flow), flow);
      }
    });
  }

  process(batch: Traces, { pipeline, transaction }: Flow): Traces {
    const now = this.context.clock.now();
    const heldBack = new Set<string>();
    for (const [id, spans] of batch.groupBy((span) => span.traceId)) {
      let trace = this.waiting.get(id) ?? this.traces.get(id);
      for (const span of spans) {
        const step = stepOf(span);
        if (step) {
          trace ??= this.follow(id, span.resource.serviceName);
          trace.observe(span, step, this.signatures, now);
        }
      }
      if (!trace) continue;
      trace.lastSeen = now;
      trace.hasRoot ||= spans.items.some((span) => span.isRoot);
      this.raiseDue(trace, transaction);
      if (trace.suspicions.size === 0) mark(trace, spans);
      else {
        this.hold(trace, spans, { pipeline, transaction });
        heldBack.add(id);
      }
    }
    return heldBack.size > 0 ? batch.filter((span) => !heldBack.has(span.traceId)) : batch;
  }

  /** Raises what has waited long enough, and lets go of the spans that waited for it. */
  async tick(): Promise<void> {
    await Promise.allSettled(
      [...this.waiting.values()].map((trace) =>
        this.context.storage.transact((transaction) => this.settle(trace, transaction)),
      ),
    );
  }

  private async settle(trace: Trace, transaction: Transaction): Promise<void> {
    this.raiseDue(trace, transaction);
    if (trace.suspicions.size > 0) return;
    const released = new Set(trace.held);
    for (const entry of released) {
      const batch = this.shelf.read(entry);
      this.shelf.remove(transaction, entry);
      if (batch?.signal !== "traces") continue;
      mark(trace, batch);
      await this.context.resume(batch, { pipeline: String(entry.note), transaction });
    }
    transaction.onCommit(() => {
      trace.held = trace.held.filter((entry) => !released.has(entry));
      if (trace.held.length === 0 && trace.suspicions.size === 0) this.waiting.delete(trace.id);
    });
  }

  private follow(id: string, service: string): Trace {
    const trace = new Trace(id, service);
    this.traces.set(id, trace);
    return trace;
  }

  private hold(trace: Trace, spans: Traces, { pipeline, transaction }: Flow): void {
    const entry = this.shelf.add(transaction, spans, pipeline);
    this.waiting.set(trace.id, trace);
    transaction.onCommit(() => {
      trace.held.push(entry);
      this.waiting.set(trace.id, trace);
    });
  }

  private raiseDue(trace: Trace, transaction: Transaction): void {
    const now = this.context.clock.now();
    const { settle, silence } = this.options;
    for (const [name, suspicion] of trace.suspicions) {
      const { waitsFor } = suspicion.signature;
      const ended = now - trace.lastSeen >= (trace.hasRoot ? settle : silence);
      if (waitsFor === "end" ? !ended : waitsFor === "settling" && now - suspicion.since < settle) continue;
      trace.suspicions.delete(name);
      trace.raised.set(name, suspicion);
      const alert = toAlert(trace, suspicion, now);
      this.context.notify(this.options.notify, alertToLogs(alert), transaction);
      transaction.onCommit(() => {
        this.context.log.warn({ signature: name, trace_id: trace.id }, "A failure signature was found");
        this.context.events.emit("alert", alert);
      });
      transaction.onAbort(() => {
        trace.raised.delete(name);
        trace.suspicions.set(name, suspicion);
      });
    }
  }
}

function mark(trace: Trace, spans: Traces): void {
  if (trace.raised.size === 0) return;
  for (const span of spans) {
    const names = [...trace.raised]
      .filter(([, { spanId }]) => span.isRoot || spanId === span.spanId)
      .map(([name]) => name);
    if (names.length > 0) span.attributes.set(SIGNATURES_ATTRIBUTE, names);
  }
}

function toAlert(trace: Trace, { signature, finding, spanId }: Suspicion, now: number): Alert {
  return {
    id: hash("sha256", `${trace.id}:${signature.name}`).slice(0, 32),
    signature: signature.name,
    severity: signature.severity,
    time: new Date(now).toISOString(),
    trace_id: trace.id,
    span_id: spanId,
    service: trace.service,
    session_id: trace.session ?? null,
    ...finding,
  };
}
