import type { FindingSource, Flow, Logs, Span, StatefulContext, Traces, Verdict, VerdictSubject } from "agentcol";
import { Alerts } from "./alerts.js";
import { Baselines } from "./baselines.js";
import { Budgets, type Overrun } from "./budgets.js";
import { type DetectConfig, rulesFor } from "./config.js";
import { Docket } from "./docket.js";
import type { Activity } from "./reading/activity.js";
import { type Arrival, recordsByTrace, spansByTrace } from "./reading/arrivals.js";
import type { Policy, Rule } from "./rule.js";
import { budgetExceeded } from "./signatures/budget-exceeded.js";
import { LiveTraces } from "./state/live-traces.js";
import { Trace } from "./state/trace.js";
import { Verdicts } from "./verdicts.js";

/** While a trace is under suspicion it keeps up to this many actions, so that late spans can clear it. */
const MAX_SUSPECT_ACTIONS = 2048;

/** Folds each step into its trace as it arrives, and has the rules judge the trace after each request. */
export class Detector implements FindingSource {
  readonly alerts: Alerts;
  private readonly traces: LiveTraces;
  private readonly rules: readonly Rule[];
  private readonly docket: Docket;
  private readonly verdicts: Verdicts;
  private readonly baselines: Baselines;
  private readonly budgets: Budgets | undefined;
  private readonly overspending: Policy;
  private readonly evictions;

  constructor(
    private readonly config: DetectConfig,
    private readonly context: StatefulContext,
  ) {
    const { budget_exceeded, runaway } = config.signatures;
    this.traces = new LiveTraces(config);
    this.verdicts = new Verdicts(context);
    this.alerts = new Alerts(config, this.verdicts, context);
    this.docket = new Docket(config, this.alerts, context);
    this.baselines = new Baselines(runaway.min_runs, context);
    this.rules = rulesFor(config, this.baselines, context);
    const hasBudgets = budget_exceeded.enabled && Object.values(config.budgets).some(Boolean);
    this.budgets = hasBudgets ? new Budgets(config, this.verdicts, context) : undefined;
    this.overspending = budgetExceeded(budget_exceeded);
    this.evictions = context.meter.counter(
      "agentcol_detect_evicted_traces_total",
      "Unfinished traces that were forgotten to stay within `max_traces`.",
    );
  }

  get liveTraces(): number {
    return this.traces.size;
  }

  signaturesOf(traceId: string): readonly string[] {
    return this.alerts.signaturesOf(traceId);
  }

  isJudging(traceId: string): boolean {
    return this.docket.has(traceId);
  }

  verdictOn(subject: VerdictSubject): Promise<Verdict> {
    return this.verdicts.sternestOf([
      ...this.alerts.verdictKeys(subject),
      ...(this.budgets?.verdictKeys(subject) ?? []),
    ]);
  }

  async restore(): Promise<void> {
    await Promise.all([this.budgets?.restore(), this.baselines.restore()]);
  }

  async takeSpans(batch: Traces, flow: Flow): Promise<Traces> {
    const held = await this.take(spansByTrace(batch), batch, flow);
    return held.size > 0 ? batch.filter((span) => !held.has(span)) : batch;
  }

  async takeRecords(batch: Logs, flow: Flow): Promise<Logs> {
    await this.take(recordsByTrace(batch), undefined, flow);
    return batch;
  }

  async tick(): Promise<void> {
    const finished = this.traces.age(this.context.clock.now());
    const learning = this.config.signatures.runaway.enabled ? this.baselines.learn(finished) : undefined;
    await Promise.allSettled([this.docket.review(), learning]);
  }

  /** Deletes stored rows that have lapsed. If the store cannot be written, the next sweep does it. */
  async sweep(): Promise<void> {
    const tables = [
      this.alerts.marks,
      this.alerts.wide,
      this.verdicts.table,
      this.baselines.table,
      this.budgets?.table,
    ];
    await Promise.allSettled(
      tables.map((table) => this.context.storage.transact((transaction) => table?.sweep(transaction))),
    );
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.docket.review(true), this.baselines.save()]);
  }

  /** Returns the spans that are held back. */
  private async take(arrivals: Map<string, Arrival>, batch: Traces | undefined, flow: Flow): Promise<Set<Span>> {
    const touched: [Trace, Arrival][] = [];
    for (const [id, arrival] of arrivals) {
      const trace = this.fold(id, arrival);
      if (trace) touched.push([trace, arrival]);
      else this.alerts.mark(arrival.spans, id);
    }
    const { budgets } = this;
    const overruns =
      budgets &&
      batch &&
      (await Promise.all(
        touched.map(([trace, { activities }]) => budgets.charge(trace, activities, flow.transaction)),
      ));

    const held = new Set<Span>();
    touched.forEach(([trace, arrival], index) => {
      for (const rule of this.rules.keys()) this.judge(rule, trace, arrival, flow);
      for (const overrun of overruns?.[index] ?? []) this.raiseOverrun(overrun, trace, arrival, flow);
      this.alerts.mark(arrival.spans, trace.id);
      for (const span of this.docket.file(trace, arrival.spans, batch, flow)) held.add(span);
      if (this.docket.has(trace.id) && trace.timeline.size <= MAX_SUSPECT_ACTIONS) return;
      this.docket.finalize(trace.id);
      this.traces.trim(trace);
    });
    this.evictions.inc(this.traces.evict());
    return held;
  }

  private fold(id: string, { activities, root }: Arrival): Trace | undefined {
    const first = activities[0]?.item ?? (this.docket.has(id) ? root : undefined);
    const trace = this.traces.get(id) ?? (first && this.follow(id, first.resource.serviceName));
    if (!trace) return void this.traces.noteEarlyRoot(id);
    this.traces.update(trace, this.context.clock.now(), () => {
      trace.hasRoot ||= root !== undefined;
      if (root) trace.cover(Number(root.startTime) / 1e6, Number(root.endTime) / 1e6);
      // Tool spans first: the messages that report the same calls then need no digest.
      const tools = new Set(activities.filter((activity) => activity.step.kind === "tool" && trace.add(activity)));
      const { rules } = this;
      const { states } = trace;
      for (const activity of activities) {
        if (!(activity.step.kind === "tool" ? tools.has(activity) : trace.add(activity))) continue;
        for (let index = 0; index < rules.length; index++)
          states[index] = rules[index]?.observe?.(activity, states[index], trace);
      }
    });
    return trace;
  }

  private follow(id: string, service: string): Trace {
    const trace = new Trace(id, service, this.rules.length);
    this.budgets?.resume(trace);
    return trace;
  }

  private judge(index: number, trace: Trace, arrival: Arrival, { transaction }: Flow): void {
    const { alerts, docket } = this;
    const rule = this.rules[index] as Rule;
    const before = docket.suspicionOf(trace.id, rule.name);
    if (before?.final && (rule.waitsFor !== "end" || trace.timeline.size === 0)) return;
    const judgement = rule.judge(trace.states[index], trace);
    if (!judgement || alerts.wasRaised(trace.id, rule.name, judgement.variant)) {
      if (before) docket.clear(trace.id, rule.name);
      return;
    }
    // Evidence that now ends later is other evidence, which has not had its time to settle.
    const continues = before !== undefined && judgement.at <= before.at;
    const spanId = continues ? before.charge.alert.span_id : culprit(judgement.at, arrival);
    const charge = alerts.charge(trace, rule, judgement, spanId);
    const since = continues ? before.since : this.context.clock.now();
    if (rule.waitsFor === "nothing") alerts.raise(charge, transaction);
    else docket.suspect(trace.id, { charge, waitsFor: rule.waitsFor, at: judgement.at, since });
  }

  private raiseOverrun(overrun: Overrun, trace: Trace, arrival: Arrival, { transaction }: Flow): void {
    const spanId = culprit(overrun.at, arrival);
    this.alerts.raise(this.alerts.charge(trace, this.overspending, overrun, spanId, overrun.scope), transaction);
  }
}

/** The span that completed the evidence. If the one that started `at` has passed, it is the nearest in this request. */
function culprit(at: number, { activities, root }: Arrival): string {
  const starting = (activity: Activity) => activity.start >= at && !(activity.span?.isRoot && activities.length > 1);
  const tied = activities.filter((activity) => activity.start === at && starting(activity));
  return (tied.at(-1) ?? activities.find(starting) ?? activities.at(-1) ?? root)?.spanId ?? "";
}
