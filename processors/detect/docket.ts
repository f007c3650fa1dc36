import {
  type Entry,
  type Flow,
  OverloadedError,
  type Shelf,
  type Signature,
  type Span,
  type StatefulContext,
  type Table,
  type Traces,
  type Transaction,
} from "agentcol";
import type { Alerts, Charge } from "./alerts.js";
import type { DetectConfig } from "./config.js";
import type { Trace } from "./state/trace.js";

/** A finding that spans still on their way could overturn. */
export interface Suspicion {
  readonly charge: Charge;
  readonly waitsFor: Signature["waitsFor"];
  /** When its evidence was complete, by the spans' times, and when that was seen, by the collector's. */
  readonly at: number;
  readonly since: number;
  /** Set once the steps that showed it have been forgotten, so that nothing can overturn it. */
  readonly final?: boolean;
}

interface Case {
  /** By signature. */
  readonly suspicions: Map<string, Suspicion>;
  readonly held: Set<Entry>;
  hasRoot: boolean;
  lastSeen: number;
}

type HeldNote = [pipeline: string, traceId: string];

/**
 * The traces under suspicion. The spans that a suspicion would mark wait here, in the store, until it
 * is raised or dropped. All other spans pass at once.
 */
export class Docket {
  private readonly cases = new Map<string, Case>();
  private readonly shelf: Shelf;
  private readonly table: Table<{ suspicions: Suspicion[]; hasRoot: boolean }>;

  constructor(
    private readonly config: DetectConfig,
    private readonly alerts: Alerts,
    private readonly context: StatefulContext,
  ) {
    this.shelf = context.storage.shelf("held");
    this.table = context.storage.table("suspicions");
    for (const entry of this.shelf.entries()) this.open((entry.note as HeldNote)[1]).held.add(entry);
    for (const [id, { suspicions, hasRoot }] of this.table.entries()) {
      const restored = Object.assign(this.open(id), { hasRoot });
      for (const suspicion of suspicions)
        restored.suspicions.set(suspicion.charge.alert.signature, { ...suspicion, final: true });
    }
  }

  has(traceId: string): boolean {
    return this.cases.has(traceId);
  }

  suspicionOf(traceId: string, signature: string): Suspicion | undefined {
    return this.cases.get(traceId)?.suspicions.get(signature);
  }

  suspect(traceId: string, suspicion: Suspicion): void {
    this.open(traceId).suspicions.set(suspicion.charge.alert.signature, suspicion);
  }

  clear(traceId: string, signature: string): void {
    this.cases.get(traceId)?.suspicions.delete(signature);
  }

  finalize(traceId: string): void {
    const suspicions = this.cases.get(traceId)?.suspicions;
    for (const [name, suspicion] of suspicions ?? []) {
      if (suspicion.waitsFor === "settling") suspicions?.set(name, { ...suspicion, final: true });
    }
  }

  /** Stores the trace's suspicions with the request, and returns those of its spans that are held back. */
  file(trace: Trace, spans: readonly Span[], batch: Traces | undefined, { pipeline, transaction }: Flow): Span[] {
    const known = this.cases.get(trace.id);
    if (!known) return [];
    known.hasRoot ||= trace.hasRoot;
    known.lastSeen = trace.lastSeen;
    this.store(trace.id, known, transaction);
    const suspects = [...known.suspicions.values()].map(({ charge }) => charge.alert.span_id);
    const held = suspects.length > 0 ? spans.filter((span) => span.isRoot || suspects.includes(span.spanId)) : [];
    if (!batch || held.length === 0 || this.config.max_hold === 0) return [];
    try {
      const entry = this.shelf.add(transaction, batch.with(held), [pipeline, trace.id] satisfies HeldNote);
      transaction.onCommit(() => this.open(trace.id).held.add(entry));
      return held;
    } catch (error) {
      // A mark is not worth refusing a request for.
      if (error instanceof OverloadedError) return [];
      throw error;
    }
  }

  /**
   * Raises what has waited long enough, then lets go of the spans that waited for it. If a full queue
   * refuses the spans, the alert goes alone. What fails is tried again next time.
   * @param closing Whether this is the last call, so that nothing should wait any longer.
   */
  async review(closing = false): Promise<void> {
    if (this.cases.size === 0) return;
    const now = this.context.clock.now();
    const due = [...this.cases].filter(([, known]) => closing || this.needsReview(known, now));
    await Promise.allSettled(
      due.map(async ([id, known]) => {
        const { storage } = this.context;
        await storage
          .transact((transaction) => {
            this.raiseDue(id, known, transaction, closing);
            return this.release(id, known, transaction, closing);
          })
          .catch(() => storage.transact((transaction) => this.raiseDue(id, known, transaction, closing)));
        if (known.suspicions.size + known.held.size === 0) this.cases.delete(id);
      }),
    );
  }

  private needsReview(known: Case, now: number): boolean {
    return (
      known.suspicions.size === 0 ||
      [...known.suspicions.values()].some((suspicion) => this.isDue(suspicion, known, now)) ||
      [...known.held].some((entry) => now - entry.time >= this.config.max_hold)
    );
  }

  private isDue({ waitsFor, since }: Suspicion, { hasRoot, lastSeen }: Case, now: number): boolean {
    const { settle, silence } = this.config;
    return waitsFor === "end" ? now - lastSeen >= (hasRoot ? settle : silence) : now - since >= settle;
  }

  private raiseDue(id: string, known: Case, transaction: Transaction, closing: boolean): void {
    const now = this.context.clock.now();
    for (const [name, suspicion] of known.suspicions) {
      // A run that is still going when the collector stops may yet find what it lacks.
      const due = this.isDue(suspicion, known, now) || (closing && (suspicion.waitsFor !== "end" || known.hasRoot));
      if (!due) continue;
      known.suspicions.delete(name);
      transaction.onAbort(() => this.suspect(id, suspicion));
      this.alerts.raise(suspicion.charge, transaction);
    }
    this.store(id, known, transaction);
  }

  private async release(id: string, known: Case, transaction: Transaction, closing: boolean): Promise<void> {
    const { clock } = this.context;
    const suspects = [...known.suspicions.values()].map(({ charge }) => charge.alert.span_id);
    for (const entry of [...known.held]) {
      const batch = this.shelf.read(entry);
      if (batch?.signal === "traces") {
        const waits = suspects.length > 0 && batch.items.some((span) => span.isRoot || suspects.includes(span.spanId));
        if (waits && !closing && clock.now() - entry.time < this.config.max_hold) continue;
        this.alerts.mark(batch.items, id);
        await this.context.resume(batch, { pipeline: (entry.note as HeldNote)[0], transaction });
      }
      this.shelf.remove(transaction, entry);
      transaction.onCommit(() => known.held.delete(entry));
    }
  }

  private store(id: string, { suspicions, hasRoot }: Case, transaction: Transaction): void {
    if (suspicions.size > 0) this.table.put(transaction, id, { suspicions: [...suspicions.values()], hasRoot });
    else this.table.remove(transaction, id);
  }

  private open(id: string): Case {
    const known = this.cases.get(id) ?? {
      suspicions: new Map(),
      held: new Set(),
      hasRoot: false,
      lastSeen: this.context.clock.now(),
    };
    this.cases.set(id, known);
    return known;
  }
}
