import type { Meter } from "../../component/index.js";
import type { Usage } from "../../console/api.js";
import { samplesOf } from "./readings.js";

export const USAGE_STEP = 60_000;
const BUCKETS = 60;

type Totals = Map<string, Partial<Record<string, number>>>;

/** Tokens and cost by model over the last hour, as differences of the `cost` processor's counters. */
export class UsageHistory {
  /** The totals when each bucket began. The last bucket is still open. */
  private readonly marks: Totals[] = [];
  private markedAt = 0;

  constructor(private readonly meter: Meter) {}

  /** Begins a new bucket. */
  async mark(now: number): Promise<void> {
    const totals = await this.totals();
    if (this.marks.length === 0) this.marks.push(...new Array<Totals>(BUCKETS).fill(totals));
    this.marks.push(totals);
    this.marks.shift();
    this.markedAt = now;
  }

  async view(): Promise<Usage> {
    const present = await this.totals();
    const series = (model: string, field: string) => {
      const read = (totals: Totals) => totals.get(model)?.[field] ?? 0;
      return this.marks.map((mark, index) => read(this.marks[index + 1] ?? present) - read(mark));
    };
    const models = [...present].map(([model, { cost }]) => ({
      model,
      input: series(model, "input"),
      output: series(model, "output"),
      cost: cost === undefined ? undefined : series(model, "cost"),
    }));
    return {
      step: USAGE_STEP,
      start: this.markedAt - (BUCKETS - 1) * USAGE_STEP,
      models: models.filter(({ input, output }) => [...input, ...output].some((tokens) => tokens > 0)),
    };
  }

  private async totals(): Promise<Totals> {
    const totals: Totals = new Map();
    for (const name of ["agentcol_model_tokens_total", "agentcol_model_cost_usd_total"]) {
      for (const { labels, value } of await samplesOf(this.meter, name)) {
        const { model = "", type = "cost" } = labels;
        const fields = totals.get(String(model)) ?? {};
        totals.set(String(model), { ...fields, [type]: (fields[type] ?? 0) + value });
      }
    }
    return totals;
  }
}
