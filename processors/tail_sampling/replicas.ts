import { randomUUID } from "node:crypto";
import type { Context } from "agentcol";
import { type Decision, decisionOf, decodeDecision, encodeDecision } from "./decision.js";
import type { WaitingTrace } from "./waiting.js";

/** Keeps a trace that another replica may have kept, while none can be asked. */
export const DOUBTFUL = decisionOf("sampled", "agentcol.doubtful");

/** Keeps a trace of which another replica holds a part, since that one may crash before it has judged it. */
const SPLIT = decisionOf("sampled", "agentcol.split");

const SWEEP_INTERVAL = 1000;
const SWEEP_TRACES = 500;

/** The keeps of other replicas, which matter when a rebalance has split a trace between two. */
export class Replicas {
  private cursor: Iterator<WaitingTrace> | undefined;
  private nextSweep = 0;
  /** It outlives a restart, so that a replica knows its own traces again. */
  private readonly name: string;

  constructor(
    private readonly context: Context,
    private readonly ttl: number,
  ) {
    const names = context.storage.table<string>("replica");
    this.name = names.get("name") ?? randomUUID();
    // If this write is lost, the next start only keeps more than it need.
    context.storage.transact((transaction) => names.put(transaction, "name", this.name)).catch(() => {});
  }

  /** Says that this replica holds a part of the trace, and resolves with whether another does too. */
  async sharesTrace(traceId: string): Promise<boolean> {
    return (await this.context.shared.sample(`${this.keyOf(traceId)}:holders`, this.name, "", 2, this.ttl)).length > 1;
  }

  /** For traces that are due: the keep of another replica, or else `SPLIT` if one holds a part. */
  async claimsOn(traces: readonly WaitingTrace[]): Promise<Map<WaitingTrace, Decision>> {
    const [keeps, shared] = await Promise.all([
      this.keepsOf(traces),
      Promise.all(traces.map(({ id }) => this.sharesTrace(id))),
    ]);
    for (const [index, trace] of traces.entries()) if (shared[index] && !keeps.has(trace)) keeps.set(trace, SPLIT);
    return keeps;
  }

  /** Whether a trace for which `keepsOf` finds nothing may have been kept all the same. */
  get unreachable(): boolean {
    return this.context.shared.degraded;
  }

  announce(traceId: string, decision: Decision): void {
    if (decision.outcome !== "sampled") return;
    void this.context.shared.set(this.keyOf(traceId), encodeDecision(decision), this.ttl);
  }

  async keepsOf(traces: Iterable<WaitingTrace>): Promise<Map<WaitingTrace, Decision>> {
    const keeps = new Map<WaitingTrace, Decision>();
    const ask = async (trace: WaitingTrace) => {
      const text = await this.context.shared.get(this.keyOf(trace.id));
      if (text !== undefined) keeps.set(trace, decodeDecision(text));
    };
    await Promise.all([...traces].map(ask));
    return keeps;
  }

  /** The next few to ask about, in turn: the half without the root would otherwise wait out `orphan_wait`. */
  sweep(rootless: ReadonlySet<WaitingTrace>): WaitingTrace[] {
    const now = this.context.clock.now();
    if (now < this.nextSweep) return [];
    this.nextSweep = now + SWEEP_INTERVAL;
    const traces: WaitingTrace[] = [];
    this.cursor ??= rootless.values();
    while (this.cursor && traces.length < SWEEP_TRACES) {
      const { done, value } = this.cursor.next();
      if (done) this.cursor = undefined;
      else traces.push(value);
    }
    return traces;
  }

  private keyOf(traceId: string): string {
    return `sampling:${this.context.id}:${traceId}`;
  }
}
