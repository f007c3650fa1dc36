import { type Decision, NOT_SAMPLED } from "./decision.js";
import { Outbox } from "./outbox.js";
import { DOUBTFUL } from "./replicas.js";
import type { SamplerState } from "./state.js";
import type { EarlyReason, WaitingTrace } from "./waiting.js";

/** Traces whose time has come, with the reason for those that are not complete. */
type Due = Map<WaitingTrace, EarlyReason | undefined>;

/** The most traces that are decided without letting requests in between. */
const ROUND_TRACES = 5000;

/** Decides the waiting traces, on a timer. */
export class Decider {
  private readonly outbox: Outbox;
  /** Set it to end a long tick soon. */
  interrupted = false;

  constructor(private readonly state: SamplerState) {
    this.outbox = new Outbox(state.shelf, state.memory, state.metrics, state.context);
  }

  async tick(): Promise<void> {
    const goOn = () => !this.interrupted;
    await this.followReplicas();
    let due: Due;
    do {
      due = this.reviewChanged();
      this.addDue(due);
      await this.decide(due);
      await this.outbox.flush(goOn);
    } while (due.size >= ROUND_TRACES && goOn());
  }

  /**
   * At shutdown, what the store will not keep is decided. Otherwise traces wait for the next start, except
   * those that have their root and a reason to be kept: the next start may be far off.
   */
  async finish(shuttingDown: boolean): Promise<void> {
    const { config, context, waiting, judge } = this.state;
    const due = this.reviewChanged();
    if (shuttingDown && !config.drop_pending_traces_on_shutdown) {
      const everything = config.decide_on_shutdown || !context.storage.durable;
      for (const trace of waiting.all()) {
        if (everything || (trace.hasRoot && judge.keep(trace, false))) due.set(trace, "shutdown");
      }
    }
    await this.decide(due);
    await this.outbox.flush(() => shuttingDown);
    const bytes = waiting.bytes + this.outbox.bytes;
    if (shuttingDown && bytes > 0 && !context.storage.durable) {
      context.log.error({ bytes }, "Spans that the sampler still holds are lost, since the store is in memory");
    }
  }

  /** Settles the traces that new spans or findings have made certain, and returns those that grew too large. */
  private reviewChanged(): Due {
    const { waiting, judge, memory, replicas, config } = this.state;
    const oversized: Due = new Map();
    for (const trace of waiting.takeChanged()) {
      const decision = judge.anticipate(trace, memory.get(trace.id));
      if (decision) {
        this.settle(trace, decision);
        continue;
      }
      if (trace.bytes > (config.maximum_trace_size_bytes || trace.bytes)) oversized.set(trace, "trace_size");
      // The replica that has the root decides long before this one could rule a veto out.
      const leaning = replicas && judge.keep(trace, false);
      if (leaning) replicas.announce(trace.id, leaning);
    }
    return oversized;
  }

  private addDue(due: Due): void {
    const { state } = this;
    const { waiting, context, shelf } = state;
    const now = context.clock.now();
    const isFull = (trace: WaitingTrace, reason?: EarlyReason) =>
      (due.has(trace) ? due : due.set(trace, reason)).size >= ROUND_TRACES;
    for (const trace of waiting.silent(now)) if (!context.findings.isJudging(trace.id) && isFull(trace)) return;
    for (const trace of waiting.overdue(now)) if (isFull(trace, "max_wait")) return;
    if (state.config.block_on_overflow) return;
    // Deciding early cannot win back the room of kept traces that a full queue holds up.
    const fill = (shelf.bytes / shelf.capacity) * (waiting.bytes / (waiting.bytes + this.outbox.bytes || 1));
    for (const early of waiting.excess(fill, state.wantedBytes / shelf.capacity)) if (isFull(...early)) return;
    state.wantedBytes = 0;
  }

  private async decide(due: Due): Promise<void> {
    const { waiting, judge, memory, metrics, replicas, context } = this.state;
    const keptElsewhere = replicas && (await replicas.claimsOn([...due.keys()]));
    const now = context.clock.now();
    for (const [trace, early] of due) {
      // Spans may have come while the replicas were asked.
      if (!early && !waiting.isSilent(trace, now)) continue;
      const earlier = memory.get(trace.id);
      let decision = (earlier && judge.anticipate(trace, earlier)) ?? judge.conclude(trace);
      if (!earlier && decision === NOT_SAMPLED) {
        decision = keptElsewhere?.get(trace) ?? (replicas?.unreachable ? DOUBTFUL : decision);
      }
      if (early) metrics.decidedEarly(early);
      this.settle(trace, decision);
    }
  }

  private async followReplicas(): Promise<void> {
    const { replicas, waiting, judge, memory } = this.state;
    if (!replicas) return;
    for (const [trace, keep] of await replicas.keepsOf(replicas.sweep(waiting.rootless))) {
      if (!memory.get(trace.id) && !judge.mayVeto(trace)) this.settle(trace, keep);
    }
  }

  private settle(trace: WaitingTrace, decision: Decision): void {
    const { state, outbox } = this;
    const earlier = state.memory.get(trace.id);
    if (decision !== earlier) {
      state.memory.set(trace.id, decision);
      outbox.save(trace.id, decision);
      state.report(trace.id, decision, earlier);
    }
    state.waiting.remove(trace);
    outbox.add(trace.entries, decision);
  }
}
