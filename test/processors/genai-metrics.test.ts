import { defineProcessor, z } from "agentcol";
import { expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { chat, requestWith } from "../support/steps.js";

const samples = (metrics, name, label = "") =>
  metrics.split("\n").filter((line) => line.startsWith(`${name}{`) && line.includes(label));
const sum = (...query) => samples(...query).reduce((total, line) => total + Number(line.split(" ").at(-1)), 0);

test("a real run is measured before its spans are dropped, with no token counted twice", async () => {
  const { traces, truth } = captures.find(({ name }) => name === "vercel-ai-7/agent_healthy");
  const pipeline = await startPipeline(
    { cost: null, genai_metrics: null, filter: { traces: { span: ["true"] } } },
    { signals: ["traces"] },
  );
  for (const request of traces.requests) await pipeline.send(request);
  const metrics = await pipeline.metrics();
  const total = (field) => truth.llm_calls.reduce((count, call) => count + call[field], 0);
  expect(await pipeline.spans()).toEqual([]);
  expect(sum(metrics, "gen_ai_client_token_usage_sum", '"input"')).toBe(total("input_tokens"));
  expect(sum(metrics, "gen_ai_client_token_usage_sum", '"output"')).toBe(total("output_tokens"));
  expect(sum(metrics, "gen_ai_client_cache_read_tokens_total")).toBe(total("cached_tokens"));
  expect(sum(metrics, "gen_ai_client_cache_hit_ratio_count")).toBe(truth.llm_calls.length);
  expect(sum(metrics, "gen_ai_client_operation_duration_seconds_count")).toBe(truth.llm_calls.length);
  const dollars = ((total("input_tokens") - 0.9 * total("cached_tokens")) * 0.25 + total("output_tokens") * 2) / 1e6;
  expect(sum(metrics, "gen_ai_client_cost_usd_total")).toBeCloseTo(dollars, 9);
  expect(sum(metrics, "gen_ai_trace_steps_sum")).toBe(truth.llm_calls.length + truth.tool_calls.length);
  expect(sum(metrics, "gen_ai_trace_steps_count")).toBe(1);
});

test("series are bounded, and the calls past the bound still count", async () => {
  const { send, metrics } = await startPipeline({ genai_metrics: { max_series: 3 } });
  await send(
    tracesRequest(Array.from({ length: 50 }, (_, at) => ({ attributes: chat({ "gen_ai.request.model": `m${at}` }) }))),
  );
  const name = "gen_ai_client_operation_duration_seconds_count";
  expect(samples(await metrics(), name)).toHaveLength(4);
  expect(sum(await metrics(), name, 'gen_ai_request_model="other"')).toBe(47);
});

test("a request that is refused and sent again counts once, with its duration and error", async () => {
  let attempts = 0;
  const traces = (batch) => (attempts++ === 0 ? Promise.reject(new Error("busy")) : batch);
  const flaky = defineProcessor({ type: "flaky", config: z.strictObject({}), create: () => ({ traces }) });
  const { send, metrics } = await startPipeline({ genai_metrics: null, flaky: null }, { components: [flaky] });
  const request = requestWith(chat({ "error.type": "timeout" }), { start: 1000, end: 3500, status: { code: 2 } });
  await expect(send(request)).rejects.toThrow();
  await send(request);
  expect(sum(await metrics(), "gen_ai_client_operation_duration_seconds_sum", 'error_type="timeout"')).toBe(2.5);
});
