import type { Context } from "agentcol";
import { type Decision, decisionOf, decodeDecision, encodeDecision } from "./decision.js";
import type { WaitingTrace } from "./waiting.js";

/** Keeps a trace that another replica may have kept, while none can be asked. */
export const DOUBTFUL = decisionOf("sampled", "agentcol.doubtful");

const SWEEP_INTERVAL = 1000;
const SWEEP_TRACES = 500;

/** The keeps of other replicas, which matter when a rebalance has split a trace between two. */
export class Replicas {
  private cursor: Iterator<WaitingTrace> | undefined;
  private nextSweep = 0;

  constructor(
    private readonly context: Context,
    private readonly ttl: number,
  ) {}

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
