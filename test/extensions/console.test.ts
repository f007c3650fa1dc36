import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Batch } from "agentcol";
import { loadPlan } from "agentcol/collector";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Trace } from "#src/extensions/console/trace.js";
import { freePort, otlpReceiver, scratchFolder, startBinary } from "../support/binary.js";
import { blockedTrace } from "../support/console.js";
import { post } from "../support/network.js";
import { logsRequest, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";

const MAIL = "someone@example.com";
const TOKEN = "0123456789abcdef0123";
const route = (processors, exporters, receivers = ["in"]) => ({ receivers, processors, exporters });

function clientOf(port) {
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    api: async (path) => (await fetch(`${url}/api/${path}`)).json(),
    review: (traceId, body) =>
      fetch(`${url}/api/review?trace=${traceId}`, { method: "PUT", body: JSON.stringify(body) }),
    goldenSet: async () =>
      (await (await fetch(`${url}/api/golden-set`)).text())
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    status: (path, headers) =>
      new Promise((resolve) => get(url + path, { headers }, (reply) => resolve(reply.resume().statusCode))),
  };
}

async function startConsole({
  processors = { redact: null, detect: null },
  settings = {},
  config = {},
  pipelines = undefined,
} = {}) {
  const port = await freePort();
  const pipeline = await startPipeline(processors, {
    config: { extensions: { console: { endpoint: `127.0.0.1:${port}`, ...settings } }, ...config },
    service: { extensions: ["console"], ...(pipelines && { pipelines }) },
  });
  async function flag(options = {}) {
    const { traceId, spans } = blockedTrace(options);
    await pipeline.send(tracesRequest(spans));
    await pipeline.wait(4000);
    return traceId;
  }
  return { ...pipeline, ...clientOf(port), flag };
}

test("an alert's trace holds the spans from before and after the alert, once each", async () => {
  const { send, wait, api } = await startConsole({
    pipelines: { traces: route(["redact", "detect"], ["out", "out/alerts"]) },
  });
  const { traceId, spans } = blockedTrace({ padding: 1 });
  const [root, early, blocked] = spans;
  for (const batch of [[early, { name: "of another trace" }], [blocked], [root]]) {
    await send(tracesRequest(batch));
    await wait(3000);
  }
  const trace = await api(`trace?trace=${traceId}`);
  expect(trace.spans.map(({ name, depth }) => [name, depth])).toEqual([
    ["run", 0],
    ["step 0", 1],
    ["chat", 1],
  ]);
  expect(trace.spans.slice(1).map(({ signatures }) => signatures)).toEqual([[], ["guardrail_block"]]);
  expect(trace).toMatchObject({ input: expect.stringMatching(/^Write to <EMAIL_ADDRESS:/), output: "I cannot help" });
  const detail = await api(`span?trace=${traceId}&span=${trace.spans[2].id}`);
  expect(detail.output).toEqual([{ label: "assistant", text: "I cannot help" }]);
});

test("the overview counts what each component passed", async () => {
  const { flag, api, collector } = await startConsole();
  await flag({ padding: 3 });
  await collector.flush();
  const { pipelines, flagged, unreviewed } = await api("overview");
  const { receivers, processors, exporters } = pipelines[0];
  expect([...receivers, ...processors, ...exporters].map(({ id, passed }) => `${id} ${passed}`)).toEqual([
    "in 5",
    "redact 5",
    "detect 5",
    "out 5",
  ]);
  expect(exporters[0].queue.capacity).toBeGreaterThan(0);
  expect([flagged, unreviewed]).toEqual([1, 1]);
});

describe("text that bypasses redaction is never shown", () => {
  const exporters = { out: null, "out/raw": null };
  const cases = {
    "a second pipeline": {
      pipelines: { traces: route(["redact", "detect"], ["out"]), "traces/raw": route([], ["out/raw"]) },
    },
    "an exporter's own redact": {
      exporters: { ...exporters, out: { processors: ["redact"] } },
      pipelines: { traces: route(["detect"], ["out/raw", "out"]) },
    },
    "a branch before a connector": {
      pipelines: {
        traces: route([], ["out/raw", "forward"]),
        "traces/2": route(["redact", "detect"], ["out"], ["forward"]),
      },
    },
    "a branch that skips a second redact": {
      pipelines: {
        traces: route(["redact", "detect"], ["out/raw", "forward"]),
        "traces/2": route(["redact/2"], ["out"], ["forward"]),
      },
    },
  };
  test.for(Object.entries(cases))("%s", async ([, { pipelines, ...config }]) => {
    const processors = { redact: null, "redact/2": null, detect: null };
    const { flag, api } = await startConsole({
      processors,
      pipelines,
      config: { exporters, connectors: { forward: null }, ...config },
    });
    const traceId = await flag();
    const [raw, redacted, trace] = await Promise.all(
      ["tap?exporter=out/raw", "tap?exporter=out", `trace?trace=${traceId}`].map(api),
    );
    expect(raw.items.map(Object.keys)).toEqual([
      ["time", "signal", "traceId"],
      ["time", "signal", "traceId"],
    ]);
    for (const shown of [redacted, trace].map((answer) => JSON.stringify(answer))) {
      expect(shown).toContain("<EMAIL_ADDRESS:");
      expect(shown).not.toContain(MAIL);
    }
  });

  test("logs that skip it", async () => {
    const { send, api } = await startConsole({
      pipelines: { traces: route(["redact"], ["out"]), logs: route([], ["out"]) },
    });
    await send(logsRequest([{ body: MAIL }]), "logs");
    const { items } = await api("tap?exporter=out");
    expect(items).toHaveLength(1);
    expect(JSON.stringify(items)).not.toContain(MAIL);
  });

  test("an alert from a detector that runs before it", async () => {
    const { send, wait, api } = await startConsole({
      processors: { detect: { notify: ["out/alerts"] }, redact: null },
    });
    await send(tracesRequest(blockedTrace().spans, { resource: { "service.name": MAIL } }));
    await wait(4000);
    const [flagged, { items }] = [await api("flagged"), await api("tap?exporter=out/alerts")];
    expect([flagged.length, items.length]).toEqual([1, 1]);
    expect(JSON.stringify([flagged, items])).not.toContain(MAIL);
  });
});

test("only traces without a verdict are evicted", async () => {
  const { flag, api, review, goldenSet } = await startConsole({ settings: { flagged_mib: 0.1 } });
  const flagLarge = () => flag({ question: "many words ".repeat(3000) });
  const reviewed = await flagLarge();
  await review(reviewed, { verdict: "fail", comment: "too strict" });
  const later = [await flagLarge(), await flagLarge(), await flagLarge()];
  expect((await api("flagged")).map(({ traceId }) => traceId)).toEqual([later[2], later[1], reviewed]);
  expect((await review(later[0], { verdict: "pass" })).status).toBe(404);
  expect((await review(later[1], { verdict: "maybe" })).status).toBe(400);
  expect(await goldenSet()).toMatchObject([{ trace_id: reviewed, verdict: "fail", output: "I cannot help" }]);
});

test("verdicts survive a crash, and a reload keeps raw text hidden", async () => {
  const [folder, port, receiver] = [scratchFolder(), await freePort(), await otlpReceiver()];
  const config = (pipelines) => ({
    receivers: { otlp: receiver.config },
    processors: { redact: null, detect: null },
    exporters: { file: { path: "out.jsonl" }, "file/raw": { path: "raw.jsonl" } },
    extensions: { console: { endpoint: `127.0.0.1:${port}` } },
    service: {
      extensions: ["console"],
      pipelines: { traces: route(["redact", "detect"], ["file"], ["otlp"]), ...pipelines },
    },
  });
  const { api, review, goldenSet } = clientOf(port);
  const first = await startBinary(config({}), { folder });
  const { traceId, spans } = blockedTrace();
  await post(receiver.url, "traces", tracesRequest(spans));
  await expect.poll(async () => (await api(`trace?trace=${traceId}`)).spans?.length).toBe(2);
  await review(traceId, { verdict: "pass", comment: "rightly blocked" });
  await first.stop("SIGKILL");

  const second = await startBinary(config({}), { folder });
  expect(await goldenSet()).toMatchObject([
    { signatures: ["guardrail_block"], verdict: "pass", comment: "rightly blocked" },
  ]);
  writeFileSync(join(folder, "config.yaml"), stringify(config({ "traces/raw": route([], ["file/raw"], ["otlp"]) })));
  second.child.kill("SIGHUP");
  await expect.poll(async () => (await api("overview")).exporters).toContainEqual({ id: "file/raw", withheld: true });
  await post(receiver.url, "traces", tracesRequest(blockedTrace().spans));
  const { items } = await api("tap?exporter=file/raw");
  expect(items.map(({ detail }) => detail)).toEqual([undefined, undefined]);
});

test("it answers only its own page", async () => {
  const { status, url } = await startConsole();
  expect(await status("/api/flagged", { origin: url })).toBe(200);
  expect(await status("/api/flagged", { host: "localhost:9999" })).toBe(200);
  expect(await status("/api/flagged", { origin: "http://other.example" })).toBe(403);
  for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example"])
    expect(await status("/", { host })).toBe(403);
  expect(await status("/..%2f..%2fpackage.json", {})).toBe(404);
});

test("with a token, data needs it; beyond localhost, the config does", async () => {
  const { status } = await startConsole({ settings: { token: TOKEN } });
  expect(await status("/", { host: "console.example" })).toBe(200);
  expect(await status("/api/golden-set", {})).toBe(401);
  expect(await status("/api/flagged", { authorization: "Bearer wrong" })).toBe(401);
  expect(await status("/api/flagged", { authorization: `Bearer ${TOKEN}`, host: "console.example" })).toBe(200);
  for (const endpoint of ["0.0.0.0:4380", ":4380", "[::]:4380"]) {
    await expect(loadPlan({ yaml: stringify({ extensions: { console: { endpoint } } }) })).rejects.toThrow(
      'needs a "token"',
    );
  }
});

test("a waterfall lists every span once, whatever their parents", () => {
  const id = (index) => (index + 1).toString(16).padStart(16, "0");
  fc.assert(
    fc.property(fc.array(fc.nat(12), { minLength: 1, maxLength: 10 }), (parents) => {
      const spans = parents.map((parent, index) => ({ spanId: id(index), parentSpanId: id(parent) }));
      const rows = new Trace([Batch.decode("traces", tracesRequest([...spans, ...spans]))]).rows([]);
      expect(rows.map((row) => row.id).sort()).toEqual(spans.map(({ spanId }) => spanId));
      for (const [index, { id: spanId, depth }] of rows.entries()) {
        const above = rows.slice(0, index).findLast((row) => row.depth < depth);
        if (depth > 0) expect(above?.id).toBe(spans.find((span) => span.spanId === spanId)?.parentSpanId);
      }
    }),
    { seed: 1 },
  );
});
