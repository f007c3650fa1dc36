import { defineProcessor, type ModelCall, ModelCalls, setCost } from "agentcol";
import { config } from "./config.js";
import { costOf, PriceList } from "./prices.js";
import { Totals } from "./totals.js";

export default defineProcessor({
  type: "cost",
  config,
  create({ prices, overwrite }, { meter }) {
    const modelCalls = new ModelCalls();
    const totals = new Totals(meter);
    let loading: Promise<PriceList> | undefined;

    /** An unknown model, or unknown usage, has no cost. */
    function price({ span, step, usage }: ModelCall, list: PriceList): number | undefined {
      // Some libraries report zero for a model that they cannot price.
      const reported = step.cost || undefined;
      if (!usage || (reported !== undefined && !overwrite)) return reported;
      const rates = list.ratesFor(step, Number(span.startTime / 1_000_000n));
      if (!rates) return reported;
      const cost = costOf(usage, rates);
      setCost(span, cost);
      return cost;
    }

    return {
      async traces(batch) {
        const calls = modelCalls.among(batch);
        if (calls.length === 0) return batch;
        loading ??= import("@pydantic/genai-prices").then((table) => new PriceList(table, prices));
        const list = await loading;
        for (const call of calls) totals.add(call.step.model, call.usage, price(call, list));
        totals.publish();
        return batch;
      },
    };
  },
});
