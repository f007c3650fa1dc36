import { expect, test } from "vitest";
import { NOT_SAMPLED } from "#processors/tail_sampling/decision.js";
import { Journal } from "#processors/tail_sampling/memory.js";
import { otlpReceiver, scratchFolder, startBinary } from "../../support/binary.js";
import { httpBackend, post } from "../../support/network.js";
import { tracesRequest } from "../../support/otlp.js";
import { ERROR, errors, isProbe, MINUTE, newTrace, noProbes, policy, startSampler } from "../../support/sampling.js";

const onDisk = () => ({ service: { storage: { type: "disk", directory: scratchFolder() } } });

async function sampling(settings, storage = {}) {
  const [receiver, backend] = await Promise.all([otlpReceiver(), httpBackend()]);
  const folder = scratchFolder();
  const config = {
    receivers: { otlp: receiver.config },
    processors: { tail_sampling: settings },
    exporters: { otlp_http: { endpoint: backend.url } },
    service: {
      storage,
      pipelines: { traces: { receivers: ["otlp"], processors: ["tail_sampling"], exporters: ["otlp_http"] } },
    },
  };
  return {
    start: () => startBinary(config, { folder }),
    send: async (...spans) => expect((await post(receiver.url, "traces", tracesRequest(spans))).status).toBe(200),
    names: () => [...new Set(backend.spans().map(({ name }) => name))].sort(),
  };
}

test.each(["SIGKILL", "SIGTERM"])("undecided traces and decisions outlive %s", async (signal) => {
  const { start, send, names } = await sampling({ policies: [errors] });
  const [undecided, kept] = [newTrace(), newTrace()];
  const first = await start();
  await send(undecided.child({ name: "a" }), kept.child({ name: "b", status: ERROR }));
  await first.stop(signal);
  await start();
  await send(undecided.root({ name: "c", status: ERROR }), kept.root({ name: "d" }));
  await expect.poll(names).toEqual([..."abcd"]);
});

test.each([
  ["every trace when the store is in memory", { type: "memory" }, {}, ["child", "root"]],
  ["every trace with decide_on_shutdown", {}, { decide_on_shutdown: true }, ["child", "root"]],
  ["finished traces that are to be kept, and saves the rest", {}, {}, ["root"]],
  ["nothing with drop_pending_traces_on_shutdown", {}, { drop_pending_traces_on_shutdown: true }, []],
])("SIGTERM decides %s", async (_, storage, settings, expected) => {
  const { start, send, names } = await sampling({ ...settings, policies: [noProbes, errors] }, storage);
  const collector = await start();
  await send(newTrace().child({ status: ERROR }), newTrace().root({ status: ERROR }), { name: "healthy" });
  expect(await collector.stop()).toBe(0);
  expect(names()).toEqual(expected);
});

test("a drop outlives a restart, and totals are carried over it", async () => {
  const options = onDisk();
  const settings = { policies: [errors, policy("span_count", { min_spans: 3 })] };
  const [dropped, growing] = [newTrace(), newTrace()];
  const first = await startSampler(settings, options);
  await first.sendSpans([dropped.root(), growing.child(), growing.child()]);
  await first.wait(MINUTE);
  await first.collector.stop();

  const second = await startSampler(settings, options);
  await second.sendSpans([dropped.child({ name: "late", status: ERROR }), growing.root()]);
  await second.wait(100, 1);
  expect(await second.names()).toEqual(["child", "child", "late", "root"]);
  expect((await second.spans()).find(({ name }) => name === "late").attributes).toEqual({ "agentcol.partial": true });
});

test("traces that were held under other policies are judged by the new ones", async () => {
  const options = onDisk();
  const first = await startSampler({ policies: [policy("and", { and_sub_policy: [errors, isProbe] })] }, options);
  await first.sendSpans([
    { name: "failed", status: ERROR },
    { name: "probe", attributes: { "url.path": "/healthz" } },
  ]);
  await first.collector.stop();
  const second = await startSampler({ policies: [isProbe] }, options);
  await second.wait(MINUTE);
  expect(await second.names()).toEqual(["probe"]);
});

test("the record of decisions stays bounded, and the newest come back from it", () => {
  const rows = new Map();
  const table = {
    entries: () => rows,
    put: (_, key, page) => rows.set(key, page),
    remove: (_, key) => rows.delete(key),
  };
  let journal = new Journal(table, 10);
  for (let id = 0; id < 200; id++) {
    journal.set(`${id}`, NOT_SAMPLED);
    journal.save({ onAbort() {} }, [[`${id}`, NOT_SAMPLED]]);
    if (id % 37 === 0) journal = new Journal(table, 10);
    expect(rows.size).toBeLessThanOrEqual(22);
    expect(journal.get(`${Math.max(0, id - 9)}`)).toBe(NOT_SAMPLED);
  }
  expect(journal.get("150")).toBeUndefined();
});
