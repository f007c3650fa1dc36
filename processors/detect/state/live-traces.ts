import { digest } from "../reading/digest.js";
import { RecentSet } from "./sets.js";
import type { Trace } from "./trace.js";

export interface Lifetimes {
  readonly max_traces: number;
  readonly settle: number;
  readonly silence: number;
  readonly retention: number;
}

/** Long traces count for more: this many actions weigh as much as one of `max_traces`. */
const ACTIONS_PER_TRACE = 24;

/**
 * The traces being followed. A trace is open, then settling once its root has come, then ended, when
 * it stays a little for late spans. Each of the three lists is in the order that its traces were last seen.
 */
export class LiveTraces {
  private readonly open = new Map<string, Trace>();
  private readonly settling = new Map<string, Trace>();
  private readonly ended = new Map<string, Trace>();
  /** Roots that came before any GenAI step of their trace. */
  private readonly earlyRoots = new RecentSet(50_000);
  private actions = 0;

  constructor(private readonly limits: Lifetimes) {}

  get size(): number {
    return this.open.size + this.settling.size + this.ended.size;
  }

  get(id: string): Trace | undefined {
    return this.open.get(id) ?? this.settling.get(id) ?? this.ended.get(id);
  }

  noteEarlyRoot(id: string): void {
    this.earlyRoots.add(digest(id));
  }

  /** Runs `change` on a trace, new or known, and files the trace as the newest. */
  update(trace: Trace, now: number, change: () => void): void {
    if (!this.remove(trace)) trace.hasRoot ||= this.earlyRoots.has(digest(trace.id));
    change();
    trace.lastSeen = now;
    this.actions += trace.timeline.size;
    (trace.hasRoot ? this.settling : this.open).set(trace.id, trace);
  }

  trim(trace: Trace): void {
    const before = trace.timeline.size;
    trace.timeline.trim();
    if (this.get(trace.id) === trace) this.actions -= before - trace.timeline.size;
  }

  /** Forgets the traces seen longest ago until the rest fit, and returns how many of those were unfinished. */
  evict(): number {
    const { max_traces } = this.limits;
    const fits = () => this.size <= max_traces && this.actions <= Math.max(max_traces, 1000) * ACTIONS_PER_TRACE;
    let unfinished = 0;
    for (const list of [this.ended, this.settling, this.open]) {
      for (const trace of fits() ? [] : list.values()) {
        if (fits()) break;
        this.remove(trace);
        if (list === this.open) unfinished++;
      }
    }
    return unfinished;
  }

  /** Moves traces on as they fall silent, and returns those that have just finished. */
  age(now: number): Trace[] {
    const { settle, silence, retention } = this.limits;
    for (const trace of silentSince(this.ended, now - silence)) this.remove(trace);
    const abandoned = silentSince(this.open, now - retention);
    for (const trace of abandoned) this.remove(trace);
    const settled = silentSince(this.settling, now - settle);
    for (const trace of settled) {
      this.settling.delete(trace.id);
      this.ended.set(trace.id, trace);
    }
    return [...abandoned, ...settled];
  }

  private remove({ id, timeline }: Trace): boolean {
    const known = this.open.delete(id) || this.settling.delete(id) || this.ended.delete(id);
    if (known) this.actions -= timeline.size;
    return known;
  }
}

function silentSince(list: ReadonlyMap<string, Trace>, time: number): Trace[] {
  const silent = [];
  for (const trace of list.values()) {
    if (trace.lastSeen > time) break;
    silent.push(trace);
  }
  return silent;
}
