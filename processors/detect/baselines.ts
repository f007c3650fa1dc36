import type { Context } from "agentcol";
import { LRUCache } from "lru-cache";
import { keyOf } from "./keys.js";
import { DAY, ExpiringTable } from "./state/expiring-table.js";
import type { Trace } from "./state/trace.js";

export interface Amounts {
  readonly tokens: number;
  readonly steps: number;
  readonly cost: number;
}

interface Baseline {
  readonly service: string;
  /** "" for runs that name no agent. */
  readonly agent: string;
  /** Each is an `Amounts`, as JSON. */
  readonly samples: readonly string[];
}

const SAMPLES = 200;
const LIFETIME = 30 * DAY;
const MAX_AGENTS = 200;
/** Once an agent has all its samples, it gets at most this many new ones each time, however busy it is. */
const REFRESH = 2;
const SAVE_INTERVAL = 10_000;

/** What is normal for each agent, learned from its newest finished runs on all replicas. */
export class Baselines {
  private readonly services = new LRUCache<string, LRUCache<string, { runs: number; top: Amounts }>>({ max: 1000 });
  private readonly unsaved = new Map<string, Baseline>();
  private savedAt = 0;
  readonly table: ExpiringTable<Baseline>;

  constructor(
    private readonly minRuns: number,
    private readonly context: Context,
  ) {
    this.table = new ExpiringTable("baselines", context);
  }

  measure({ tokens, modelCalls, toolCalls, cost }: Trace): Amounts {
    return { tokens, steps: modelCalls + toolCalls, cost };
  }

  /** The top of the normal range. A run that names no agent may be any of its service's, so it gets the heaviest's. */
  normalFor({ service, agent }: Trace): Amounts | undefined {
    const agents = this.services.peek(service);
    if (!agents) return undefined;
    const candidates = agent === undefined ? [...agents.values()] : [agents.peek(agent)];
    if (!candidates.some((known) => known && known.runs >= this.minRuns)) return undefined;
    return amountsOf((name) => Math.max(...candidates.map((known) => known?.top[name] ?? 0)));
  }

  async restore(): Promise<void> {
    const { shared, id } = this.context;
    for (const [key, baseline] of this.table.entries()) {
      this.adopt(baseline);
      // After a reload they are still there, and a cluster's are in Redis.
      if (shared.clustered || (await shared.get(`${id}:baseline-loaded:${key}`))) continue;
      await Promise.all(baseline.samples.map((sample, index) => this.record(key, `saved ${index}`, sample)));
    }
  }

  async learn(finished: readonly Trace[]): Promise<void> {
    const byAgent = new Map<string, Trace[]>();
    for (const trace of finished) {
      if (trace.iterations === 0) continue;
      const name = `${trace.service}\0${trace.agent ?? ""}`;
      const traces = byAgent.get(name) ?? [];
      byAgent.set(name, traces);
      const wanted = SAMPLES - (this.services.peek(trace.service)?.peek(trace.agent ?? "")?.runs ?? 0);
      if (traces.length < Math.max(wanted, REFRESH)) traces.push(trace);
    }
    await Promise.all([...byAgent].map(([name, traces]) => this.learnFrom(keyOf(name), traces)));
    if (this.context.clock.now() - this.savedAt >= SAVE_INTERVAL) await this.save();
  }

  async save(): Promise<void> {
    if (this.unsaved.size === 0) return;
    this.savedAt = this.context.clock.now();
    await this.context.storage.transact((transaction) => {
      for (const [key, baseline] of this.unsaved) this.table.put(transaction, key, baseline, LIFETIME);
      this.unsaved.clear();
    });
  }

  private async learnFrom(key: string, traces: readonly Trace[]): Promise<void> {
    const { service, agent = "" } = traces[0] as Trace;
    const { shared, id } = this.context;
    const [, ...lists] = await Promise.all([
      shared.set(`${id}:baseline-loaded:${key}`, "1", LIFETIME),
      ...traces.map((trace) => this.record(key, trace.id, JSON.stringify(this.measure(trace)))),
    ]);
    const baseline = { service, agent, samples: lists.at(-1) ?? [] };
    this.adopt(baseline);
    // Where each run names a new agent, nothing is learned and nothing should be stored.
    if (baseline.samples.length > 1) this.unsaved.set(key, baseline);
  }

  private record(key: string, member: string, sample: string): Promise<string[]> {
    return this.context.shared.sample(`${this.context.id}:baseline:${key}`, member, sample, SAMPLES, LIFETIME);
  }

  private adopt({ service, agent, samples }: Baseline): void {
    const runs = JSON.parse(`[${samples.join()}]`) as Amounts[];
    const agents = this.services.get(service) ?? new LRUCache({ max: MAX_AGENTS });
    this.services.set(service, agents);
    agents.set(agent, { runs: runs.length, top: amountsOf((name) => topOfRange(runs.map((run) => run[name]))) });
  }
}

function amountsOf(amount: (name: keyof Amounts) => number): Amounts {
  return { tokens: amount("tokens"), steps: amount("steps"), cost: amount("cost") };
}

/**
 * The greatest value that is no outlier by Tukey's fence on a log scale, which a few runaways cannot
 * drag up; but at least the 95th percentile, so that an agent's rare long tasks count as normal.
 * It is 0 where most runs do not report the amount.
 */
function topOfRange(values: readonly number[]): number {
  const sorted = Float64Array.from(values.filter((value) => value > 0)).sort();
  if (sorted.length * 2 <= values.length) return 0;
  const quantile = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] as number;
  const fence = quantile(0.75) * (quantile(0.75) / quantile(0.25)) ** 1.5;
  return Math.max(sorted.findLast((value) => value <= fence) ?? 0, quantile(0.95));
}
