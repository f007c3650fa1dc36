import { defineProcessor, OverloadedError, z } from "agentcol";
import { describe, expect, test } from "vitest";
import { logsRequest, tracesRequest } from "../../support/otlp.js";
import {
  chance,
  ERROR,
  errors,
  MINUTE,
  newTrace,
  policy,
  SECOND,
  startSampler,
  traceIds,
} from "../../support/sampling.js";

const EARLY = "agentcol_sampling_early_decisions_total";
const DROPPED = "agentcol_sampling_dropped_items_total";
const DECIDED = "otelcol_processor_tail_sampling_global_count_traces_sampled_total";
const WAITING = "otelcol_processor_tail_sampling_sampling_traces_on_memory";

/** Keeps every trace, but only once it is taken to be complete. */
const healthy = policy("not", { not_sub_policy: errors });
const padded = (kilobytes) => ({ attributes: { text: "x".repeat(kilobytes * 1000) } });

test("an agent that fails after ten minutes is kept whole, its root coming last", async () => {
  const sampler = await startSampler({ policies: [errors] });
  const trace = newTrace();
  for (let step = 0; step < 5; step++) {
    await sampler.sendSpans([trace.child()]);
    await sampler.wait(3 * MINUTE);
  }
  expect(await sampler.spans()).toEqual([]);
  await sampler.sendSpans([trace.root({ status: ERROR })]);
  await sampler.wait(100, 1);
  const spans = await sampler.spans();
  expect(spans.map(({ attributes }) => attributes)).toEqual(Array(6).fill({}));
  expect([await sampler.metric(DECIDED), await sampler.metric(WAITING)]).toEqual([1, 0]);
});

test("late spans follow the decision, and a late error is kept as a partial trace", async () => {
  const sampler = await startSampler({ policies: [errors] });
  const [kept, dropped] = [newTrace(), newTrace()];
  await sampler.sendSpans([kept.root({ status: ERROR }), dropped.root()]);
  await sampler.wait(MINUTE);
  await sampler.sendSpans([kept.child({ name: "late" }), dropped.child({ name: "lost" })]);
  await sampler.sendSpans([dropped.child({ name: "error", status: ERROR })]);
  await sampler.sendSpans([dropped.child({ name: "after" })]);
  expect((await sampler.spans()).map(({ name, attributes }) => [name, attributes["agentcol.partial"]])).toEqual([
    ["root", undefined],
    ["late", undefined],
    ["error", true],
    ["after", true],
  ]);
  expect(await sampler.metric(DROPPED, { reason: "not_sampled" })).toBe(1);
  expect(await sampler.metric(DROPPED, { reason: "late" })).toBe(1);
  expect(await sampler.metric("agentcol_sampling_partial_traces_total")).toBe(1);
});

test("log records follow their trace, and those of no trace pass", async () => {
  const sampler = await startSampler({ policies: [errors] });
  const [kept, dropped] = [newTrace(), newTrace()];
  const sendLogs = (body) =>
    sampler.send(logsRequest([kept, dropped].map(({ id }) => ({ traceId: id, body }))), "logs");
  await sendLogs("early");
  await sampler.send(logsRequest([{ body: "free" }]), "logs");
  await sampler.sendSpans([kept.root({ status: ERROR }), dropped.root()]);
  await sampler.wait(MINUTE);
  await sendLogs("late");
  expect((await sampler.logRecords()).map(({ body, traceId }) => [body, traceId])).toEqual([
    ["free", ""],
    ["early", kept.id],
    ["late", kept.id],
  ]);
});

test("spans with no trace id are judged one by one", async () => {
  const sampler = await startSampler({ policies: [errors] });
  await sampler.sendSpans([{ traceId: "", name: "failed", status: ERROR }, { traceId: "" }]);
  expect(await sampler.names()).toEqual(["failed"]);
});

test("held spans keep the headers that they came with", async () => {
  const seen = [];
  const note = (batch) => seen.push([batch.metadata.tenant[0], batch.count]) && batch;
  const spy = defineProcessor({ type: "spy", config: z.strictObject({}), create: () => ({ traces: note }) });
  const sampler = await startSampler({ policies: [healthy] }, followedBy(spy, { policies: [healthy] }));
  for (const tenant of "aba") await sampler.send(tracesRequest([{}]), "traces", { tenant: [tenant] });
  await sampler.wait(MINUTE);
  expect(seen).toEqual([
    ["a", 2],
    ["b", 1],
  ]);
});

test("two pipelines each get a kept trace once, and its spans count once", async () => {
  const through = (exporter) => ({ receivers: ["in"], processors: ["tail_sampling"], exporters: [exporter] });
  const sampler = await startSampler(
    { policies: [policy("span_count", { min_spans: 3 })] },
    { service: { pipelines: { traces: through("out"), "traces/copy": through("out/alerts") } } },
  );
  const [short, long] = [newTrace(), newTrace()];
  await sampler.sendSpans([short.child(), long.child({ name: "a" }), long.child({ name: "b" })]);
  await sampler.sendSpans([short.root(), long.root({ name: "c" })]);
  await sampler.wait(MINUTE);
  expect([await sampler.names(), await sampler.names("out/alerts")]).toEqual([[..."abc"], [..."abc"]]);
  expect(await sampler.metric(DECIDED)).toBe(2);
});

function followedBy(definition, settings) {
  const processors = { tail_sampling: settings, [definition.type]: null };
  const traces = { receivers: ["in"], processors: Object.keys(processors), exporters: ["out"] };
  return { components: [definition], config: { processors }, service: { pipelines: { traces } } };
}

describe("when a later step refuses", () => {
  async function startGated(settings) {
    const gate = { room: Number.POSITIVE_INFINITY };
    const traces = (batch) => {
      if (batch.count > gate.room) throw new OverloadedError("no room");
      return batch;
    };
    const definition = defineProcessor({ type: "gate", config: z.strictObject({}), create: () => ({ traces }) });
    return [await startSampler(settings, followedBy(definition, settings)), gate];
  }

  test("the request leaves no span and no decision behind", async () => {
    const [sampler, gate] = await startGated({ policies: [errors] });
    const [failing, other] = [newTrace(), newTrace()];
    gate.room = 0;
    await expect(sampler.sendSpans([other.child(), failing.child({ status: ERROR })])).rejects.toThrow("no room");
    gate.room = 10;
    await sampler.sendSpans([failing.root(), other.root({ name: "only", status: ERROR })]);
    await sampler.wait(MINUTE);
    expect(await sampler.names()).toEqual(["only"]);
    expect(await sampler.metric(DECIDED, { sampled: true })).toBe(1);
  });

  test("kept traces wait, and get through even a narrow opening once", async () => {
    const [sampler, gate] = await startGated({ policies: [healthy] });
    gate.room = 0;
    await sampler.sendSpans([..."abcde"].map((name) => ({ name })));
    await sampler.wait(2 * MINUTE);
    expect(await sampler.spans()).toEqual([]);
    gate.room = 1;
    await sampler.wait(SECOND);
    expect(await sampler.names()).toEqual([..."abcde"]);
    expect(await sampler.metric(DECIDED)).toBe(5);
  });
});

describe("limits", () => {
  const smallStore = { service: { storage: { type: "memory", max_size_mib: 16 } } };

  test("a trace with no root is decided after orphan_wait", async () => {
    const sampler = await startSampler({ orphan_wait: "2m", policies: [healthy] });
    await sampler.sendSpans([newTrace().child()]);
    await sampler.wait(119 * SECOND);
    expect(await sampler.names()).toEqual([]);
    await sampler.wait(SECOND);
    expect(await sampler.names()).toEqual(["child"]);
  });

  test.each([
    ["max_wait", {}, 13],
    ["trace_size", { maximum_trace_size_bytes: 2500 }, 3],
  ])("a trace that never ends is decided at its %s", async (reason, settings, steps) => {
    const sampler = await startSampler({ ...settings, policies: [healthy] });
    const trace = newTrace();
    for (let step = 0; step < steps; step++) {
      expect(await sampler.spans()).toEqual([]);
      await sampler.wait(step === 0 ? 0 : 5 * MINUTE - SECOND, 1);
      await sampler.sendSpans([trace.child(padded(1))]);
      await sampler.wait(SECOND, 1);
    }
    expect(await sampler.spans()).toHaveLength(steps);
    expect(await sampler.metric(EARLY, { reason })).toBe(1);
  });

  test("past num_traces the oldest traces with a root are judged, and none is evicted", async () => {
    const sampler = await startSampler({ num_traces: 2, policies: [healthy] });
    await sampler.sendSpans([newTrace().child({ name: "running" }), { name: "a" }, { name: "b" }, { name: "c" }]);
    await sampler.wait(100, 1);
    expect(await sampler.names()).toEqual(["a", "b"]);
    expect(await sampler.metric(EARLY, { reason: "num_traces" })).toBe(2);
  });

  test("block_on_overflow refuses new traces until there is room, but lets waiting ones finish", async () => {
    const sampler = await startSampler({ num_traces: 1, block_on_overflow: true, policies: [healthy] });
    const trace = newTrace();
    await sampler.sendSpans([trace.child()]);
    await expect(sampler.sendSpans([{}])).rejects.toThrow(OverloadedError);
    await sampler.sendSpans([trace.root()]);
    await sampler.wait(MINUTE);
    await sampler.sendSpans([{}]);
    expect([await sampler.names(), await sampler.metric(EARLY)]).toEqual([["child", "root"], 0]);
  });

  test.each([
    ["small requests", 60, 1],
    ["large requests", 12, 5],
    ["a request larger than the store", 2, 40],
  ])("a full store takes %s after a retry, and every trace is judged", async (_, requests, traces) => {
    const sampler = await startSampler({ policies: [errors] }, smallStore);
    for (let sent = 0; sent < requests; sent++) {
      const spans = Array.from({ length: traces }, () => newTrace().child(padded(500)));
      await sampler.sendSpans(spans).catch(async (error) => {
        expect(error).toBeInstanceOf(OverloadedError);
        await sampler.wait(100, 1);
        await sampler.sendSpans(spans);
      });
    }
    expect(await sampler.metric(EARLY, { reason: "store_full" })).toBeGreaterThan(0);
    await sampler.wait(11 * MINUTE);
    expect([await sampler.metric(DECIDED), await sampler.metric(DROPPED)]).toEqual(Array(2).fill(requests * traces));
  });
});

test("chance picks the same traces on two samplers as on three", async () => {
  const ids = traceIds(600);
  async function keptBy(count) {
    const kept = [];
    for (let replica = 0; replica < count; replica++) {
      const sampler = await startSampler({ policies: [errors, chance(20)] });
      await sampler.sendSpans(ids.filter((_, index) => index % count === replica).map((traceId) => ({ traceId })));
      kept.push(...(await sampler.spans()).map(({ traceId }) => traceId));
    }
    return kept.sort();
  }
  const onTwo = await keptBy(2);
  expect(onTwo.length / ids.length).toBeCloseTo(0.2, 1);
  expect(await keptBy(3)).toEqual(onTwo);
});
