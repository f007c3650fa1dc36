import { stepOf } from "../../genai/index.js";
import type { Plan } from "../../service/index.js";
import { OfflineCollector } from "../offline/collector.js";
import { tracesOf } from "../offline/made-up.js";
import { END, pricingPlan } from "./plan.js";
import type { CacheSaving } from "./waste.js";

/** Within every model's lowest tier of prices. */
const PROBE_TOKENS = 10_000;

/** Asks the `cost` processor about one prompt, cached and not, so that the config's own prices apply. */
export function cacheSavingBy(plan: Plan, time: number): CacheSaving {
  return async ({ provider, model }, tokens) => {
    const costs: (number | undefined)[] = [];
    const offline = await OfflineCollector.start(pricingPlan(plan), time, (_, batch) => {
      if (batch.signal === "traces") costs.push(...batch.items.map((span) => stepOf(span)?.cost));
    });
    const probes = [0, PROBE_TOKENS].map((cached) => ({
      start: time,
      end: time,
      attributes: {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider ?? null,
        "gen_ai.request.model": model ?? null,
        "gen_ai.usage.input_tokens": PROBE_TOKENS,
        "gen_ai.usage.cache_read.input_tokens": cached,
        "gen_ai.usage.output_tokens": 0,
      },
    }));
    await offline.collector.consume(END, tracesOf(probes, {}));
    await offline.finish(0);
    const [full = 0, cached = full] = costs;
    return ((full - cached) * tokens) / PROBE_TOKENS;
  };
}
