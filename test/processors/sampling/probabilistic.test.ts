import { thresholdOf } from "agentcol";
import { expect, test } from "vitest";
import { logsRequest } from "../../support/otlp.js";
import { startSampler, traceIds } from "../../support/sampling.js";

const start = (settings) => startSampler(settings, { type: "probabilistic_sampler" });
const withRandomness = (hex) => `${"1".repeat(18)}${hex.padEnd(14, "0")}`;

test("hash_seed keeps its share of traces, with their log records", async () => {
  const sampler = await start({ sampling_percentage: 25, hash_seed: 22 });
  const items = traceIds(2000).map((traceId) => ({ traceId }));
  await sampler.sendSpans(items);
  await sampler.send(logsRequest(items), "logs");
  const [spans, records] = [await sampler.spans(), await sampler.logRecords()];
  expect(spans.length / items.length).toBeCloseTo(0.25, 1);
  expect(records.map(({ traceId }) => traceId)).toEqual(spans.map(({ traceId }) => traceId));
  expect(spans[0].traceState).toBe(`ot=rv:${records[0].attributes["sampling.randomness"]};th:c`);
  expect(records[0].attributes["sampling.threshold"]).toBe("c");
});

test.each([
  ["proportional", {}, "8", "", "ot=th:8"],
  ["proportional", {}, "7f", "", undefined],
  ["proportional", {}, "c", "a=b,ot=th:8;x:y", "ot=th:c;x:y,a=b"],
  ["proportional", {}, "1", "ot=rv:90000000000000", "ot=rv:90000000000000;th:8"],
  ["equalizing", {}, "d", "ot=th:c", "ot=th:c"],
  ["equalizing", {}, "9", "ot=th:4", "ot=th:8"],
  ["equalizing", {}, "9", "ot=th:c", undefined],
  ["equalizing", {}, "f", "ot=th:zz", undefined],
  ["equalizing", { fail_closed: false }, "1", "ot=th:zz", "ot=th:zz"],
  ["hash_seed", { sampling_percentage: 100 }, "f", "ot=th:8", undefined],
])(
  "%s at 50%% with %j: randomness %s and state %j give %j",
  async (mode, settings, randomness, traceState, expected) => {
    const sampler = await start({ mode, sampling_percentage: 50, ...settings });
    await sampler.sendSpans([{ traceId: withRandomness(randomness), traceState }]);
    expect((await sampler.spans())[0]?.traceState).toBe(expected);
  },
);

test("sampling.priority overrules the percentage", async () => {
  const spans = [0, "0", 1, 0.5, "2", -1, "high"].map((priority) => ({
    name: JSON.stringify(priority),
    attributes: { "sampling.priority": priority },
  }));
  const [none, all] = [await start({ sampling_percentage: 0 }), await start({ sampling_percentage: 100 })];
  await Promise.all([none.sendSpans(spans), all.sendSpans(spans)]);
  expect(await none.names()).toEqual(['"2"', "0.5", "1"]);
  expect(await all.names()).toEqual(['"2"', '"high"', "-1", "0.5", "1"]);
});

test("thresholds keep their precision near 0 and near 1", () => {
  const hex = (probability) => thresholdOf(probability, 4).toString(16).padStart(14, "0");
  expect([0.1, 0.01, 0.001, 0.99].map(hex)).toEqual([
    "e6660000000000",
    "fd70a000000000",
    "ffbe7700000000",
    "028f6000000000",
  ]);
});
