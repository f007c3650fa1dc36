import { hash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { decode, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { PROCESSOR_CASES, ROUTING_CASES, TRAFFIC } from "./configs.js";

async function feed(pipeline, signals) {
  for (const { body, signal, headers } of TRAFFIC.filter(({ signal }) => signals.includes(signal))) {
    await pipeline.send(
      body,
      signal,
      Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]])),
    );
  }
  return pipeline;
}

const through = async (name, signals = ["traces", "logs"]) =>
  feed(await startPipeline(PROCESSOR_CASES[name].processors, { signals }), signals);
const labels = (items) => items.map((item) => `${item.resource.tenant ?? "-"} ${item.name ?? item.severityText}`);
const marks = (items) =>
  items.map(({ attributes }) =>
    Object.keys(attributes)
      .filter((key) => /^m\d/.test(key))
      .join(),
  );

describe("attributes", () => {
  test("writes, extracts and converts", async () => {
    const [health, chat] = await (await through("attributes: writing")).spans();
    expect(health.attributes).toEqual({
      "url.path": "/healthz",
      code: 200,
      s: "kept",
      added: { a: [1, "b"] },
      or: 200,
      tenant: "acme",
    });
    expect(chat.attributes).toMatchObject({
      s: "Hello World",
      n: 1.5,
      or: 0,
      scheme: "https",
      port: 8443,
      ru: "привет",
      f: 2,
      yes: "true",
    });
  });

  test("hashes and deletes", async () => {
    const [health] = await (await through("attributes: hashing and deleting")).spans();
    expect(health.attributes).toEqual({ "url.path": hash("sha256", "/healthz") });
  });

  test("acts only on what is selected", async () => {
    const spans = await (await through("attributes: selecting spans")).spans();
    expect(marks(spans).slice(0, 6)).toEqual(["m2,m3", "m0,m1,m3", "m0,m2,m3", "m2", "m1", "m2"]);
    const records = await (await through("attributes: selecting log records")).logRecords();
    expect(marks(records).slice(0, 3)).toEqual(["m0,m1", "m0,m2", "m2"]);
  });
});

test("resource edits each resource once, in metrics too", async () => {
  const pipeline = await through("resource", ["traces", "metrics"]);
  expect((await pipeline.spans())[0].resource).toEqual({
    "service.name": "shop",
    app: "shop",
    env: "staging",
    tenant: hash("sha256", "acme"),
  });
  const { resource, scopeMetrics } = decode("metrics", await pipeline.bytes("metrics")).resourceMetrics[2];
  expect(resource.attributes.map(({ key }) => key)).toEqual(["env"]);
  expect(scopeMetrics[0].metrics[0].gauge.dataPoints).toHaveLength(1);
});

test.each([
  [
    "include and exclude",
    ["acme GET /healthz", "acme chat", "globex GET /healthz", "globex chat"],
    5,
    "retry,exception",
  ],
  ["by context", ["acme chat", "globex chat"], 3, "exception"],
  [
    "conditions",
    ["acme", "globex"].flatMap((tenant) => ["GET /healthz", "chat", "SELECT"].map((name) => `${tenant} ${name}`)),
    2,
    "retry",
  ],
])("filter: %s", async (name, kept, records, events) => {
  const pipeline = await through(`filter: ${name}`);
  const spans = await pipeline.spans();
  expect(labels(spans)).toEqual(kept);
  expect(
    spans
      .find((span) => span.name === "chat")
      .events.map((event) => event.name)
      .join(),
  ).toBe(events);
  expect(await pipeline.logRecords()).toHaveLength(records);
  expect(await pipeline.metrics()).toContain(
    `otelcol_processor_filter_spans_filtered_total{filter="filter"} ${9 - kept.length}`,
  );
});

test("transform runs in every context", async () => {
  const pipeline = await through("transform: every context");
  const [health, chat] = await pipeline.spans();
  expect(health).toMatchObject({
    resource: { seen: [1] },
    scope: { name: "lib0@1" },
    status: { code: 1 },
    kind: 4,
    traceState: "b=new",
  });
  expect(chat.attributes).toMatchObject({ retried: 1, last: "SELECT", tenant: ["acme"] });
  expect((await pipeline.logRecords())[1].body).toEqual({ error: "disk", user: { id: 1 } });
});

describe("when OTTL fails on a span", () => {
  const request = tracesRequest([
    { name: "good", attributes: { n: "1" } },
    ...["odd", "odd"].map((name) => ({ name, attributes: { n: "my prompt" } })),
  ]);
  const failing = 'Int(span.attributes["n"]) == Len(Concat(["my salt", span.name], ""))';
  const processors = {
    filter: { trace_conditions: [failing] },
    transform: { trace_statements: [`set(span.name, "x") where ${failing}`] },
  };

  test.each(
    Object.keys(processors).flatMap((type) => [
      [type, undefined, ["good", "odd", "odd"], 1],
      [type, "silent", ["good", "odd", "odd"], 0],
      [type, "propagate", ["good"], 1],
    ]),
  )("%s, error_mode %s", async (type, error_mode, names, warnings) => {
    const pipeline = await startPipeline({ [type]: { ...processors[type], error_mode } });
    await pipeline.send(request);
    expect((await pipeline.spans()).map(({ name }) => name)).toEqual(names);
    expect(pipeline.log.filter((line) => line.includes("this string is no int"))).toHaveLength(warnings);
    expect(pipeline.log.join()).not.toMatch(/my prompt|my salt/);
    expect(await pipeline.metrics()).toMatch(/agentcol_ottl_failures_total\{.*\} 2/);
  });
});

describe("routing", () => {
  async function routed({ signal, routing }) {
    const outputs = ["a", "b", "rest"];
    const branches = outputs.map((name) => [
      `${signal}/${name}`,
      { receivers: ["routing"], exporters: [`out/${name}`] },
    ]);
    const pipeline = await startPipeline(
      {},
      {
        config: {
          connectors: { routing },
          exporters: Object.fromEntries(outputs.map((name) => [`out/${name}`, null])),
        },
        service: {
          pipelines: { [signal]: { receivers: ["in"], exporters: ["routing"] }, ...Object.fromEntries(branches) },
        },
      },
    );
    await feed(pipeline, [signal]);
    const read = signal === "traces" ? pipeline.spans : pipeline.logRecords;
    return Promise.all(outputs.map((name) => read(`out/${name}`)));
  }

  test("moves whole resources, and edits what a statement routes", async () => {
    const services = (await routed(ROUTING_CASES["by resource"])).map((spans) => [
      ...new Set(spans.map(({ resource }) => Object.values(resource).join())),
    ]);
    expect(services).toEqual([["shop,acme"], ["shop,acme", "auth,80"], ["h"]]);
  });

  test("lets a copy go on", async () => {
    const names = (await routed(ROUTING_CASES["by span, with a copy"])).map((spans) =>
      [...new Set(spans.map(({ name }) => name))].sort(),
    );
    expect(names).toEqual([["SELECT", "chat"], ["SELECT"], ["GET /healthz", "chat"]]);
  });

  test("reads request headers", async () => {
    const [a, b] = (await routed(ROUTING_CASES["by request and log record, with no default"])).map(labels);
    expect([a, b]).toEqual([
      ["globex DEBUG", "globex ERROR", "globex "],
      ["acme ERROR", "- ERROR"],
    ]);
  });

  test("infers the context, and keeps a later edit out of an earlier copy", async () => {
    const table = [
      { condition: 'span.name == "chat"', action: "copy", pipelines: ["traces/a"] },
      { statement: 'set(span.name, "edited") where span.name == "chat"', pipelines: ["traces/b"] },
    ];
    const names = (await routed({ signal: "traces", routing: { table } })).map((spans) =>
      spans.map(({ name }) => name).join(),
    );
    expect(names).toEqual(["chat,chat,chat", "edited,edited,edited", ""]);
  });
});
