import type { Entry } from "agentcol";
import type { SamplerConfig } from "./config.js";
import { type Evidence, Summary } from "./summary.js";

/** Why a trace is decided before it is complete. */
export type EarlyReason = "max_wait" | "trace_size" | "num_traces" | "store_full" | "shutdown";

/** Deciding early starts when waiting traces fill this much of the shelf, and stops at the lower mark. */
const HIGH_WATER = 0.9;
const LOW_WATER = 0.8;

export class WaitingTrace extends Summary {
  readonly entries: Entry[] = [];
  lastSeen: number;

  constructor(
    id: string,
    readonly firstSeen: number,
  ) {
    super(id);
    this.lastSeen = firstSeen;
  }
}

/** The index of undecided traces. Each queue is in the order that its traces fall due, so no tick scans them all. */
export class WaitingTraces {
  /** What their entries take on the shelf. */
  bytes = 0;
  private readonly byArrival = new Map<string, WaitingTrace>();
  private readonly rooted = new Set<WaitingTrace>();
  readonly rootless = new Set<WaitingTrace>();
  private changed = new Set<WaitingTrace>();
  private readonly rootedWait: number;
  readonly longestWait: number;

  constructor(private readonly config: SamplerConfig) {
    this.rootedWait = Math.min(config.decision_wait, config.decision_wait_after_root_received || config.decision_wait);
    this.longestWait = Math.max(config.max_wait, config.orphan_wait, config.decision_wait);
  }

  get size(): number {
    return this.byArrival.size;
  }

  get(id: string): WaitingTrace | undefined {
    return this.byArrival.get(id);
  }

  all(): Iterable<WaitingTrace> {
    return this.byArrival.values();
  }

  add(id: string, evidence: Evidence, entry: Entry, now: number): void {
    let trace = this.byArrival.get(id);
    if (!trace) {
      trace = new WaitingTrace(id, now);
      this.byArrival.set(id, trace);
    }
    this.queueOf(trace).delete(trace);
    trace.add(evidence).entries.push(entry);
    this.bytes += entry.bytes;
    this.touch(trace, now);
    this.changed.add(trace);
  }

  /** Starts the trace's silence anew. */
  touch(trace: WaitingTrace, now: number): void {
    const queue = this.queueOf(trace);
    queue.delete(trace);
    queue.add(trace);
    trace.lastSeen = now;
  }

  /** Has the trace looked at again, if it is waiting. */
  stir(id: string): void {
    const trace = this.byArrival.get(id);
    if (trace) this.changed.add(trace);
  }

  remove(trace: WaitingTrace): void {
    this.byArrival.delete(trace.id);
    this.queueOf(trace).delete(trace);
    this.changed.delete(trace);
    this.bytes -= bytesOf(trace);
  }

  /** The traces of which something new is known since the last call. */
  takeChanged(): Iterable<WaitingTrace> {
    const { changed } = this;
    this.changed = new Set();
    return changed;
  }

  isSilent(trace: WaitingTrace, now: number): boolean {
    return now - trace.lastSeen >= (trace.hasRoot ? this.rootedWait : this.config.orphan_wait);
  }

  *silent(now: number): Iterable<WaitingTrace> {
    for (const queue of [this.rooted, this.rootless]) {
      for (const trace of queue) {
        if (!this.isSilent(trace, now)) break;
        yield trace;
      }
    }
  }

  *overdue(now: number): Iterable<WaitingTrace> {
    for (const trace of this.byArrival.values()) {
      if (now - trace.firstSeen < this.longestWait) break;
      yield trace;
    }
  }

  /**
   * The traces to decide early so that the rest fit, given the fractions of the shelf that they `fill`
   * and that is `wanted`. Those with a root go first, being the likeliest to be complete.
   */
  *excess(fill: number, wanted: number): Iterable<[WaitingTrace, EarlyReason]> {
    const crowded = wanted > 0 || fill > HIGH_WATER;
    let bytes = crowded ? (this.bytes * (fill + wanted - LOW_WATER)) / fill : 0;
    let traces = this.size - this.config.num_traces;
    for (const queue of [this.rooted, this.rootless]) {
      for (const trace of queue) {
        if (bytes <= 0 && traces <= 0) return;
        yield [trace, traces-- > 0 ? "num_traces" : "store_full"];
        bytes -= bytesOf(trace);
      }
    }
  }

  private queueOf(trace: WaitingTrace): Set<WaitingTrace> {
    return trace.hasRoot ? this.rooted : this.rootless;
  }
}

function bytesOf({ entries }: WaitingTrace): number {
  return entries.reduce((sum, entry) => sum + entry.bytes, 0);
}
