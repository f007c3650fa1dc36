import { SetupError, type Storage, type Table, type Transaction } from "../../component/index.js";
import type { AlertView, Flagged, Review } from "../../console/api.js";
import { Batch, type Logs, type Traces } from "../../otlp/index.js";

/** The version of what is stored here. */
const FORMAT = 1;
const MAX_TRACE_BYTES = 32 << 20;
const MAX_UNREVIEWED = 2000;
const MAX_ALERTS_A_TRACE = 50;

export interface KeptTrace extends Flagged {
  readonly format: number;
  readonly bytes: number;
  readonly truncated: boolean;
}

interface Piece {
  readonly signal: "traces" | "logs";
  readonly count: number;
  /** An OTLP request in protobuf, in base64. */
  readonly request: string;
}

/** What was learned about one trace since the last write. */
export interface News {
  readonly alerts: AlertView[];
  readonly batches: (Traces | Logs)[];
}

/** Flagged traces and their verdicts, in the sealed store. Only traces without a verdict are ever evicted. */
export class Archive {
  /** What is committed, oldest first. */
  private traces = new Map<string, KeptTrace>();
  private readonly index: Table<KeptTrace>;
  private readonly pieces: Table<Piece>;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly storage: Storage,
    private readonly quota: number,
  ) {
    this.index = storage.table("flagged");
    this.pieces = storage.table("pieces");
    const flaggedAt = ({ alerts }: KeptTrace) => alerts[0]?.time ?? 0;
    for (const [id, trace] of [...this.index.entries()].sort(([, a], [, b]) => flaggedAt(a) - flaggedAt(b))) {
      if (trace.format !== FORMAT) throw new SetupError("the console's reviews were stored by a newer agentcol");
      this.traces.set(id, trace);
    }
  }

  get(traceId: string): KeptTrace | undefined {
    return this.traces.get(traceId);
  }

  newestFirst(): KeptTrace[] {
    return [...this.traces.values()].reverse();
  }

  read(trace: KeptTrace): (Traces | Logs)[] {
    return pieceKeys(trace)
      .flatMap((key) => this.pieces.get(key) ?? [])
      .map(
        ({ signal, request, count }) => Batch.trusted(signal, Buffer.from(request, "base64"), count) as Traces | Logs,
      );
  }

  add(news: ReadonlyMap<string, News>): Promise<void> {
    return this.write((transaction, traces) => {
      for (const [traceId, { alerts, batches }] of news) {
        let trace = traces.get(traceId) ?? {
          format: FORMAT,
          traceId,
          alerts: [],
          pieces: 0,
          bytes: 0,
          truncated: false,
        };
        const distinct = new Map([...trace.alerts, ...alerts].map((alert) => [alert.id, alert]));
        // Late spans of a trace that was evicted.
        if (distinct.size === 0) continue;
        trace = { ...trace, alerts: [...distinct.values()].slice(0, MAX_ALERTS_A_TRACE) };
        for (const batch of batches) trace = this.addPiece(transaction, trace, batch);
        traces.set(traceId, trace);
        this.index.put(transaction, traceId, trace);
      }
      this.evict(transaction, traces);
    });
  }

  /** Sets or takes back the verdict, and resolves once that is stored. Says whether the trace is still kept. */
  async review(traceId: string, review: Review | undefined): Promise<boolean> {
    await this.write((transaction, traces) => {
      const trace = traces.get(traceId);
      if (!trace) return;
      traces.set(traceId, { ...trace, review });
      this.index.put(transaction, traceId, { ...trace, review });
    });
    return this.traces.has(traceId);
  }

  private addPiece(transaction: Transaction, trace: KeptTrace, batch: Traces | Logs): KeptTrace {
    const request = batch.encode().toString("base64");
    const bytes = trace.bytes + request.length;
    if (bytes > Math.min(MAX_TRACE_BYTES, this.quota)) return { ...trace, truncated: true };
    this.pieces.put(transaction, pieceKey(trace, trace.pieces), { signal: batch.signal, count: batch.count, request });
    return { ...trace, bytes, pieces: trace.pieces + 1 };
  }

  private evict(transaction: Transaction, traces: Map<string, KeptTrace>): void {
    const unreviewed = [...traces.values()].filter(({ review }) => !review);
    let bytes = unreviewed.reduce((sum, trace) => sum + trace.bytes, 0);
    let count = unreviewed.length;
    for (const trace of unreviewed) {
      if (bytes <= this.quota && count <= MAX_UNREVIEWED) return;
      for (const key of pieceKeys(trace)) this.pieces.remove(transaction, key);
      this.index.remove(transaction, trace.traceId);
      traces.delete(trace.traceId);
      bytes -= trace.bytes;
      count--;
    }
  }

  /** One write at a time, so that an eviction cannot cross a verdict. `work` edits a draft of the index. */
  private write(work: (transaction: Transaction, draft: Map<string, KeptTrace>) => void): Promise<void> {
    const written = this.writing.then(async () => {
      const draft = new Map(this.traces);
      await this.storage.transact((transaction) => work(transaction, draft));
      this.traces = draft;
    });
    this.writing = written.catch(() => {});
    return written;
  }
}

function pieceKey({ traceId }: KeptTrace, index: number): string {
  return `${traceId}/${index}`;
}

function pieceKeys(trace: KeptTrace): string[] {
  return Array.from({ length: trace.pieces }, (_, index) => pieceKey(trace, index));
}
