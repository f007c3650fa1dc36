import { type Context, sternest, type Transaction, type Verdict, type VerdictSubject } from "agentcol";
import type { DetectConfig } from "./config.js";
import { keyOf } from "./keys.js";
import type { Activity } from "./reading/activity.js";
import type { Judgement } from "./rule.js";
import { DAY, ExpiringTable } from "./state/expiring-table.js";
import { costOf, type Trace, tokensOf } from "./state/trace.js";
import type { Verdicts } from "./verdicts.js";

const METRICS = ["iterations", "tokens", "duration", "cost"] as const;
type Metric = (typeof METRICS)[number];
type Level = keyof DetectConfig["budgets"];

/** A trace's totals, as a restart needs them. */
interface Spending {
  readonly totals: Pick<Trace, "modelCalls" | "toolCalls" | "tokens" | "cost">;
  readonly period: readonly [start: number, end: number];
  /** The sessions and days that it counts towards. */
  readonly accounts: Partial<Record<Level, string>>;
  readonly amounts: readonly number[];
  /** The newest spans counted, since a request that was stored but not acknowledged comes again. */
  readonly spans: readonly number[];
}

/** A budget that was exceeded. `scope` is the trace, session or day, which gets one alert. */
export interface Overrun extends Judgement {
  readonly scope: string;
}

const REMEMBERED_SPANS = 512;
const LIFETIME = DAY + 3_600_000;
/** Sums of prices carry rounding errors, which must not tip a budget over. */
const rounded = (amount: number) => Math.round(amount * 1e9) / 1e9;
const dayOf = (service: string, time: number) => keyOf(`${service} ${Math.floor(time / DAY)}`);

/** Counts what traces, sessions and days use, and judges it against their limits. */
export class Budgets {
  readonly table: ExpiringTable<Spending>;
  private readonly accounts = new WeakMap<Trace, Spending["accounts"]>();
  /** In every verdict's key, so that changing the limits lifts the verdicts of the old ones. */
  private readonly edition: string;

  constructor(
    private readonly config: DetectConfig,
    private readonly verdicts: Verdicts,
    private readonly context: Context,
  ) {
    this.table = new ExpiringTable("spending", context);
    this.edition = keyOf(JSON.stringify([config.budgets, config.signatures.budget_exceeded])).slice(0, 8);
  }

  /** Gives a lone collector back its sums. A tally keeps each trace's greatest, so none counts twice. */
  async restore(): Promise<void> {
    if (this.context.shared.clustered) return;
    for (const [id, { accounts, amounts }] of this.table.entries()) {
      for (const level of ["session", "day"] as const)
        if (accounts[level]) await this.tally(level, accounts[level], id, amounts);
    }
  }

  /** Picks up a trace that was forgotten, or that began before a restart. */
  resume(trace: Trace): void {
    const spending = this.table.get(trace.id);
    if (!spending) return;
    Object.assign(trace, spending.totals);
    trace.cover(...spending.period);
    for (const span of spending.spans) trace.counted.add(span);
    this.accounts.set(trace, spending.accounts);
  }

  /** @param news The trace's steps in this request, in the order that they started. */
  async charge(trace: Trace, news: readonly Activity[], transaction: Transaction): Promise<Overrun[]> {
    if (trace.end === 0 && trace.iterations === 0) return [];
    const { modelCalls, toolCalls, tokens, cost, start, end, id } = trace;
    const amounts = [trace.iterations, tokens, Math.round(trace.duration), cost];
    const accounts = this.accountsOf(trace);
    const totals = { modelCalls, toolCalls, tokens, cost };
    const spans = trace.counted.newest(REMEMBERED_SPANS);
    this.table.put(
      transaction,
      id,
      { totals, period: end > 0 ? [start, end] : [0, 0], accounts, amounts, spans },
      LIFETIME,
    );

    const outcomes = await Promise.all(
      (Object.entries(accounts) as [Level, string][]).map(async ([level, account]) => {
        const sums = level === "trace" ? amounts : await this.tally(level, account, id, amounts);
        return { account, ...this.judge(level, account, sums, trace, news) };
      }),
    );
    for (const { account, verdict } of outcomes) this.verdicts.publish(this.verdictKey(account), verdict, transaction);
    // Another replica, asked by trace id alone, cannot know the trace's session or service.
    this.verdicts.publish(this.verdictKey(id), sternest(outcomes.map(({ verdict }) => verdict)), transaction);

    const overruns = outcomes.flatMap(({ overrun }) => overrun ?? []);
    const reporters = await Promise.all(
      overruns.map(({ scope }) => this.context.shared.claim(`${this.context.id}:overrun:${scope}`, id, LIFETIME)),
    );
    return overruns.filter((_, index) => reporters[index] === id);
  }

  verdictKeys({ traceId, session, service }: VerdictSubject): string[] {
    const accounts = [
      traceId,
      ...Object.values((traceId && this.table.get(traceId)?.accounts) || {}),
      session && keyOf(session),
      service && dayOf(service, this.context.clock.now()),
    ];
    return [...new Set(accounts)].flatMap((account) => (account ? this.verdictKey(account) : []));
  }

  private verdictKey(account: string): string {
    return `budget:${this.edition}:${account}`;
  }

  private accountsOf(trace: Trace): Spending["accounts"] {
    const { budgets } = this.config;
    const accounts = this.accounts.get(trace) ?? {};
    this.accounts.set(trace, accounts);
    if (budgets.trace) accounts.trace = trace.id;
    if (budgets.session && trace.session) accounts.session ??= keyOf(trace.session);
    if (budgets.day) accounts.day ??= dayOf(trace.service, trace.end > 0 ? trace.start : this.context.clock.now());
    return accounts;
  }

  private tally(level: Level, account: string, traceId: string, amounts: readonly number[]): Promise<number[]> {
    return this.context.shared.tally(`${this.context.id}:${level}:${account}`, traceId, amounts, LIFETIME);
  }

  private judge(level: Level, account: string, sums: readonly number[], trace: Trace, news: readonly Activity[]) {
    const options = this.config.signatures.budget_exceeded;
    let verdict: Verdict | undefined;
    for (const [index, metric] of METRICS.entries()) {
      const limit = this.config.budgets[level]?.[`max_${metric}`];
      const used = rounded(sums[index] ?? 0);
      if (!limit || rounded(limit - used) >= rounded(limit * options.wrap_up_below)) continue;
      const budget = `${level}'s ${metric} budget`;
      if (used <= limit) {
        const reason = `Less than ${rounded(options.wrap_up_below * 100)}% of the ${budget} is left.`;
        if (options.verdict !== "continue") verdict ??= { verdict: "wrap_up", signature: "budget_exceeded", reason };
        continue;
      }
      const summary = `The ${budget} is exceeded: ${format(metric, used)} of ${format(metric, limit)}.`;
      const overrun: Overrun = {
        at: crossingOf(metric, used - limit, trace, news)?.start ?? Number.POSITIVE_INFINITY,
        scope: `${level}:${account}:${this.edition}`,
        variant: level,
        // It is published here, for the budget's whole scope.
        verdict: "continue",
        summary,
        evidence: { level, metric, used, limit },
      };
      return { overrun, verdict: { verdict: options.verdict, signature: "budget_exceeded", reason: summary } };
    }
    return { overrun: undefined, verdict };
  }
}

function format(metric: Metric, amount: number): string {
  if (metric === "cost") return `$${Number(amount.toPrecision(4))}`;
  return metric === "duration" ? `${Math.round(amount) / 1000} s` : String(amount);
}

const SHARES: Record<Exclude<Metric, "duration">, (activity: Activity) => number> = {
  iterations: ({ step }) => (step.kind === "llm" ? 1 : 0),
  tokens: tokensOf,
  cost: costOf,
};

/** The step that took the sum past its limit, found by taking the newest steps off again. */
function crossingOf(metric: Metric, excess: number, trace: Trace, news: readonly Activity[]): Activity | undefined {
  // Time also passes between steps, and is shared by parallel ones.
  if (metric === "duration") return news.find(({ end, span }) => !span?.isRoot && Math.round(trace.end - end) < excess);
  const shareOf = metric === "iterations" && trace.modelCalls === 0 ? toolCallsOf : SHARES[metric];
  let left = excess;
  return news.findLast((activity) => {
    left = rounded(left - shareOf(activity));
    return left <= 0;
  });
}

const toolCallsOf = ({ step }: Activity) => (step.kind === "tool" ? 1 : 0);
