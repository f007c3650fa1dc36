import { calcPrice, findProvider } from "@pydantic/genai-prices";
import { VOCABULARIES } from "agentcol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newSpanId, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { chat, libraryRun, requestWith, stepsOf, translated } from "../support/steps.js";

async function costsOf(request, cost = null) {
  const { send, bytes, metrics } = await startPipeline({ cost });
  await send(request);
  const priced = await bytes("traces");
  return { priced, costs: stepsOf(priced).map((step) => step?.cost), metrics: await metrics() };
}
const model = (name, provider = "openai") => chat({ "gen_ai.request.model": name, "gen_ai.provider.name": provider });

test("each cost is the price table's own, with cache rates, tiers and times of day", async () => {
  const providers = {
    openai: "openai",
    anthropic: "anthropic",
    google: "gcp.gemini",
    aws: "aws.bedrock",
    deepseek: "deepseek",
    perplexity: "perplexity",
    "x-ai": "x_ai",
  };
  const models = Object.keys(providers).flatMap((id) =>
    findProvider({ providerId: id }).models.map((entry) => [id, entry.id]),
  );
  const count = fc.nat(150_000);
  const samples = fc.sample(fc.tuple(fc.constantFrom(...models), count, count, count, count, fc.nat(86_400_000)), {
    seed: 3,
    numRuns: 500,
  });
  const cases = samples.flatMap(([[id, name], fresh, read, written, output, time]) => {
    const start = 1_800_000_000_000 + time;
    const usage = {
      input_tokens: fresh + read + written,
      cache_read_tokens: read,
      cache_write_tokens: written,
      output_tokens: output,
    };
    const price = calcPrice(usage, name, { providerId: id, timestamp: new Date(start) })?.total_price;
    const attributes = {
      ...model(name, providers[id]),
      "gen_ai.usage.input_tokens": usage.input_tokens,
      "gen_ai.usage.output_tokens": output,
      "gen_ai.usage.cache_read.input_tokens": read,
      "gen_ai.usage.cache_write.input_tokens": written,
    };
    return price ? [{ span: { start, attributes }, price }] : [];
  });
  expect(cases.length).toBeGreaterThan(300);
  const { costs } = await costsOf(tracesRequest(cases.map(({ span }) => span)));
  expect(costs).toEqual(cases.map(({ price }) => expect.closeTo(price, 9)));
});

test.each(VOCABULARIES)("a cost written in %s is carried to every vocabulary", async (from) => {
  const { priced } = await costsOf(translated(requestWith(chat()), from));
  for (const to of VOCABULARIES) expect(stepsOf(translated(priced, to))[0].cost).toBeCloseTo(0.00045, 12);
});

test("an unknown model has no cost, and is counted", async () => {
  const { costs, metrics } = await costsOf(
    tracesRequest([{ attributes: model("mine") }, { attributes: model("deepseek-chat", "ollama") }]),
  );
  expect(costs).toEqual([undefined, undefined]);
  expect(metrics).toContain('agentcol_model_unpriced_calls_total{model="mine"} 1');
  expect(metrics).not.toContain("agentcol_model_cost_usd_total{");
});

test("a model behind an OpenAI-compatible gateway has its own vendor's price", async () => {
  const spans = [model("claude-sonnet-4-5"), model("anthropic/claude-sonnet-4-5")].map((attributes) => ({
    attributes,
  }));
  expect((await costsOf(tracesRequest(spans))).costs).toEqual([0.0045, 0.0045]);
});

test("your own prices win, and a sender's cost stays unless overwritten", async () => {
  const prices = [
    { model: "gpt-5*", provider: "azure.ai.openai", input: 99 },
    { model: "gpt-5*", input: 1, output: 10, cache_read: 0.5 },
  ];
  const spans = [
    { "gen_ai.usage.cache_read.input_tokens": 400 },
    { "gen_ai.usage.cost": 7 },
    { "gen_ai.usage.cost": 0 },
  ];
  const request = tracesRequest(spans.map((extra) => ({ attributes: chat(extra) })));
  expect((await costsOf(request, { prices })).costs).toEqual([0.0018, 7, 0.002]);
  expect((await costsOf(request, { prices, overwrite: true })).costs).toEqual([0.0018, 0.002, 0.002]);
});

test("usage that an agent or a second library repeats is priced once", async () => {
  const [agent, outer] = [newSpanId(), newSpanId()];
  const request = tracesRequest([
    { spanId: agent, attributes: chat({ "gen_ai.operation.name": "invoke_agent" }) },
    { spanId: outer, parentSpanId: agent, attributes: chat() },
    { parentSpanId: outer, attributes: chat() },
  ]);
  expect((await costsOf(request)).costs).toEqual([undefined, undefined, 0.00045]);
  const { metrics } = await costsOf(libraryRun("openllmetry"));
  expect(metrics).toContain('agentcol_model_tokens_total{model="claude-sonnet-4-5-20250929",type="input"} 2700');
});
