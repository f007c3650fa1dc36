import { BoundedLabel, type Meter, type Usage } from "agentcol";

const MAX_MODELS = 200;

/** Tokens and cost by model. They are summed for a batch, since each update of a counter is slow. */
export class Totals {
  private readonly models = new BoundedLabel(MAX_MODELS);
  private readonly sums = new Map<string, { input: number; output: number; cost?: number; unpriced: number }>();
  private readonly tokens;
  private readonly cost;
  private readonly unpriced;

  constructor(meter: Meter) {
    this.tokens = meter.counter("agentcol_model_tokens_total", "Tokens of model calls.", ["model", "type"]);
    this.cost = meter.counter("agentcol_model_cost_usd_total", "The cost of model calls, in US dollars.", ["model"]);
    this.unpriced = meter.counter("agentcol_model_unpriced_calls_total", "Calls to a model with no known price.", [
      "model",
    ]);
  }

  add(name: string | undefined, usage: Usage | undefined, cost: number | undefined): void {
    if (!usage && cost === undefined) return;
    const model = this.models.of(name);
    const sum = this.sums.get(model) ?? { input: 0, output: 0, unpriced: 0 };
    this.sums.set(model, sum);
    sum.input += usage?.input ?? 0;
    sum.output += usage?.output ?? 0;
    if (cost === undefined) sum.unpriced++;
    else sum.cost = (sum.cost ?? 0) + cost;
  }

  publish(): void {
    for (const [model, { input, output, cost, unpriced }] of this.sums) {
      this.tokens.inc({ model, type: "input" }, input);
      this.tokens.inc({ model, type: "output" }, output);
      if (cost !== undefined) this.cost.inc({ model }, cost);
      if (unpriced > 0) this.unpriced.inc({ model }, unpriced);
    }
    this.sums.clear();
  }
}
