import type { ModelPrice } from "@pydantic/genai-prices";
import type { Step, Usage } from "agentcol";
import { LRUCache } from "lru-cache";
import type { Price } from "./config.js";

type Table = typeof import("@pydantic/genai-prices");

/** The table's ids, where it would not find the provider by its GenAI name. */
const TABLE_IDS: ReadonlyMap<string, string> = new Map([
  ["x_ai", "x-ai"],
  ["azure.ai.openai", "azure"],
  ["azure.ai.inference", "azure"],
]);

/** Names of a client or a framework, behind which may be any vendor's model. */
const INTERMEDIARIES: ReadonlySet<string | undefined> = new Set([
  undefined,
  "openai",
  "langchain",
  "litellm",
  "gateway",
]);

/** Rates change by date, and for some vendors by the time of day, on the half hour. */
const PERIOD_MS = 1_800_000;
const MAX_MODEL_LENGTH = 256;

/** Finds a model's rates. The table's own search is slow, so each answer is kept. */
export class PriceList {
  private readonly found = new LRUCache<string, { rates?: ModelPrice }>({ max: 4096 });

  constructor(
    private readonly table: Table,
    private readonly own: readonly Price[],
  ) {}

  /** `time` is in milliseconds since the Unix epoch. */
  ratesFor({ provider, responseModel, requestModel }: Step, time: number): ModelPrice | undefined {
    const period = Math.floor(time / PERIOD_MS);
    const models = [responseModel, requestModel].flatMap((model) =>
      model && model.length <= MAX_MODEL_LENGTH ? model : [],
    );
    const key = `${period} ${provider?.slice(0, MAX_MODEL_LENGTH)} ${models}`;
    let entry = this.found.get(key);
    if (!entry) {
      entry = {
        rates: this.ownRates(provider, models) ?? this.tableRates(provider, models, new Date(period * PERIOD_MS)),
      };
      this.found.set(key, entry);
    }
    return entry.rates;
  }

  private ownRates(provider: string | undefined, models: string[]): ModelPrice | undefined {
    const price = this.own.find(
      (candidate) =>
        (candidate.provider ?? provider) === provider && models.some((model) => matches(candidate.model, model)),
    );
    return (
      price && {
        input_mtok: price.input,
        output_mtok: price.output,
        cache_read_mtok: price.cache_read,
        cache_write_mtok: price.cache_write,
      }
    );
  }

  private tableRates(provider: string | undefined, models: string[], timestamp: Date): ModelPrice | undefined {
    const lookUp = (model: string, id?: string) =>
      this.table.calcPrice({}, model, { providerId: id && (TABLE_IDS.get(id) ?? id), timestamp })?.model_price;
    for (const model of models) {
      let rates = provider ? lookUp(model, provider) : undefined;
      if (INTERMEDIARIES.has(provider)) {
        const [, vendor, name] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
        rates ??= name ? lookUp(name, vendor) : lookUp(model);
      }
      // The table also lists models for which it has no price.
      if (rates && (rates.input_mtok ?? rates.output_mtok) !== undefined) return rates;
    }
    return undefined;
  }
}

function matches(pattern: string, model: string): boolean {
  return pattern.endsWith("*") ? model.startsWith(pattern.slice(0, -1)) : model === pattern;
}

/** In US dollars. A tiered rate is chosen by the size of the whole input. */
export function costOf(
  { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning = 0 }: Usage,
  rates: ModelPrice,
): number {
  const rate = (given: ModelPrice[string]) =>
    typeof given === "object" ? (given.tiers.findLast(({ start }) => input > start)?.price ?? given.base) : given;
  const inputRate = rate(rates.input_mtok) ?? 0;
  const outputRate = rate(rates.output_mtok) ?? 0;
  const millionths =
    (input - cacheRead - cacheWrite) * inputRate +
    cacheRead * (rate(rates.cache_read_mtok) ?? inputRate) +
    cacheWrite * (rate(rates.cache_write_mtok) ?? inputRate) +
    (output - reasoning) * outputRate +
    reasoning * (rate(rates.output_reasoning_mtok) ?? outputRate) +
    1000 * (rate(rates.requests_kcount) ?? 0);
  return Math.max(millionths, 0) / 1e6;
}
