import { expect, test } from "vitest";
import { tracesRequest } from "../support/otlp.js";
import { startBreaker } from "./breaker.js";
import { Run } from "./run.js";

const DAY = 86_400_000;
/** One model call: 100 tokens, 10 cents and 100 ms. */
const call = (run) =>
  run.chat("Hi.", { "gen_ai.usage.input_tokens": 70, "gen_ai.usage.output_tokens": 30, "gen_ai.usage.cost": 0.1 });
const calls = (count, common = {}) => new Run(common).times(count, call);
const from = (service, run) => tracesRequest(run.spans, { resource: { "service.name": service } });

/** Each limit allows ten calls. */
const LIMITS = [
  ["iterations", 10, { limit: 10, used: 11 }, "11 of 10"],
  ["tokens", 1000, { limit: 1000, used: 1100 }, "1100 of 1000"],
  ["cost", 1, { limit: 1, used: 1.1 }, "$1.1 of $1"],
  ["duration", "1s", { limit: 1000, used: 1100 }, "1.1 s of 1 s"],
];
const VERDICTS = [...Array(8).fill("continue"), "wrap_up", "wrap_up", "stop", "stop"];

test.each(LIMITS)("a trace's %s limit wraps it up, then stops it alone", async (metric, max, evidence, words) => {
  const breaker = await startBreaker({ budgets: { trace: { [`max_${metric}`]: max } } });
  const [run, other] = [calls(12), calls(2)];
  const verdicts = [];
  for (const span of run.spans) {
    await breaker.send(tracesRequest([span]));
    await breaker.send(tracesRequest([span]));
    verdicts.push(await breaker.ask({ trace_id: run.traceId }));
  }
  await breaker.send(other.request);
  expect(verdicts).toEqual(VERDICTS);
  expect(await breaker.ask({ trace_id: other.traceId })).toBe("continue");
  expect(await breaker.alerts()).toMatchObject([
    {
      span_id: run.spans[10].spanId,
      summary: `The trace's ${metric} budget is exceeded: ${words}.`,
      evidence: { level: "trace", metric, ...evidence },
    },
  ]);
});

test.each(LIMITS)("the span that crosses a %s limit is found within one request", async (metric, max) => {
  const breaker = await startBreaker({ budgets: { trace: { [`max_${metric}`]: max } } });
  const run = calls(14).end();
  await breaker.send(tracesRequest(run.spans.toReversed()));
  const marked = (await breaker.spans()).filter(({ attributes }) => attributes["agentcol.signatures"]);
  expect(marked.map(({ spanId }) => spanId).sort()).toEqual([run.spans[10].spanId, run.rootId].sort());
});

test("the span that crosses a duration limit is found when the run is mostly idle", async () => {
  const breaker = await startBreaker({ budgets: { trace: { max_duration: "25s" } } });
  const run = new Run().times(6, (run) => call(run).pause(10_000)).end();
  await breaker.send(run.request);
  expect(await breaker.alerts()).toMatchObject([{ span_id: run.spans[3].spanId }]);
});

test("where only tools are traced, they are the iterations", async () => {
  const breaker = await startBreaker({ budgets: { trace: { max_iterations: 3 } } });
  const run = new Run().times(6, (run, page) => run.tool("list", { page }, [page]));
  await breaker.send(run.request);
  expect(await breaker.alerts()).toMatchObject([{ span_id: run.spans[3].spanId, evidence: { used: 6 } }]);
});

test.each(LIMITS)("a session's %s limit sums its traces, and no others", async (metric, max, evidence) => {
  const breaker = await startBreaker({ budgets: { session: { [`max_${metric}`]: max } } });
  const verdicts = [];
  for (const _ of VERDICTS) {
    await breaker.send(calls(1, { "gen_ai.conversation.id": "s1" }).request);
    await breaker.send(calls(1).request);
    verdicts.push(await breaker.ask({ session_id: "s1" }));
  }
  expect(verdicts).toEqual(VERDICTS);
  expect(await breaker.ask({ session_id: "s2" })).toBe("continue");
  expect(await breaker.alerts()).toMatchObject([{ evidence: { level: "session", metric, ...evidence } }]);
});

test.each(LIMITS)("a day's %s limit stops one service until the next day", async (metric, max, evidence) => {
  const breaker = await startBreaker({ budgets: { day: { [`max_${metric}`]: max } } });
  const verdicts = [];
  for (const _ of VERDICTS) {
    await breaker.send(from("shop", calls(1)));
    verdicts.push(await breaker.ask({ service: "shop" }));
  }
  await breaker.send(from("bank", calls(1)));
  expect(verdicts).toEqual(VERDICTS);
  expect(await breaker.ask({ service: "bank" })).toBe("continue");
  expect(await breaker.alerts()).toMatchObject([{ service: "shop", evidence: { level: "day", metric, ...evidence } }]);
});

test("a day's budget starts afresh at midnight UTC, and can alert again", async () => {
  const midnight = Math.ceil(new Run().time / DAY) * DAY;
  const breaker = await startBreaker({ budgets: { day: { max_iterations: 10 } } });
  await breaker.clock.advance(midnight - 5000 - breaker.clock.now());
  const spend = (count, time) => breaker.send(from("shop", Object.assign(new Run(), { time }).times(count, call)));
  await spend(11, midnight - 5000);
  expect(await breaker.ask({ service: "shop" })).toBe("stop");
  await breaker.wait(5000);
  await spend(8, midnight);
  expect(await breaker.ask({ service: "shop" })).toBe("continue");
  await spend(3, midnight + 1000);
  expect(await breaker.ask({ service: "shop" })).toBe("stop");
  expect(await breaker.alerts()).toMatchObject([{ evidence: { used: 11 } }, { evidence: { used: 11 } }]);
});

test("an agent span's totals are not counted on top of its calls", async () => {
  const breaker = await startBreaker({ budgets: { trace: { max_tokens: 1000, max_cost: 1 } } });
  const run = calls(6).step("invoke_agent", { "gen_ai.usage.input_tokens": 600, "gen_ai.usage.cost": 0.6 });
  await breaker.send(run.request);
  expect(await breaker.ask({ trace_id: run.traceId })).toBe("continue");
});

test("a trace that was forgotten keeps what it has spent", async () => {
  const breaker = await startBreaker({ max_traces: 1, budgets: { trace: { max_tokens: 1000 } } });
  const run = calls(11);
  for (const spans of [run.spans.slice(0, 6), calls(1).spans, run.spans.slice(4)])
    await breaker.send(tracesRequest(spans));
  expect(await breaker.alerts()).toMatchObject([{ trace_id: run.traceId, evidence: { used: 1100 } }]);
});
