/** The same configs and traffic go to us and to the Go Collector, and the same data must come out. */
import { beforeAll, describe, expect, test } from "vitest";
import { CONDITIONS, EDITS, EXPRESSIONS, escaped, logRequest, SPAN, spanRequest } from "../ottl/cases.js";
import { PROCESSOR_CASES, ROUTING_CASES, TRAFFIC } from "../ottl/configs.js";
import { captures } from "../support/captures.js";
import { buildOtelcol, runBoth } from "../support/otelcol.js";
import { decode, tracesRequest } from "../support/otlp.js";

beforeAll(async () => {
  await buildOtelcol();
  await buildOtelcol("routing");
});

/** Attributes become maps, since their order means nothing. Every value keeps its wire type. */
function normal(node) {
  if (Array.isArray(node)) {
    const isPairs = node.length > 0 && node.every((element) => element?.key !== undefined);
    return isPairs ? Object.fromEntries(node.map(({ key, value }) => [key, normal(value ?? {})])) : node.map(normal);
  }
  if (typeof node !== "object" || node === null) return node;
  const empty = { status: { code: 0, message: "" }, body: {} };
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, normal(value ?? empty[key] ?? null)]));
}

/** Every item with its resource and scope, in an order that does not depend on batching. */
function received(backend) {
  const items = [
    ["traces", "resourceSpans", "scopeSpans", "spans"],
    ["logs", "resourceLogs", "scopeLogs", "logRecords"],
    ["metrics", "resourceMetrics", "scopeMetrics", "metrics"],
  ].flatMap(([signal, resources, scopes, contents]) =>
    decode(signal, Buffer.concat(backend.bodies(signal)))[resources].flatMap(({ [scopes]: inner, ...resource }) =>
      inner.flatMap(({ [contents]: list, ...scope }) => list.map((item) => normal({ ...item, resource, scope }))),
    ),
  );
  const orderOf = (item) => JSON.stringify([item.spanId, item.name, item.timeUnixNano, item.severityText, item.body]);
  return items.sort((a, b) => orderOf(a).localeCompare(orderOf(b)));
}

async function expectSame(config, requests, options = {}) {
  const { ours, theirs } = await runBoth(config, requests, options);
  expect(Object.values(theirs).flatMap(received)).not.toEqual([]);
  for (const name of Object.keys(theirs)) expect(received(ours[name]), name).toEqual(received(theirs[name]));
}

describe("OTTL", () => {
  const transform = (trace_statements) => ({ processors: { transform: { trace_statements } } });

  test("expressions", () => {
    const statements = EXPRESSIONS.map(([text]) => escaped(`set(span.cache[${JSON.stringify(text)}], ${text})`));
    return expectSame(transform([...statements, "set(span.attributes, span.cache)"]), [spanRequest]);
  });

  test("conditions", () => {
    const statements = CONDITIONS.map(([text]) =>
      escaped(`set(span.attributes[${JSON.stringify(text)}], 1) where ${text}`),
    );
    return expectSame(transform(statements), [spanRequest]);
  });

  test("editors", () => {
    const groups = EDITS.map(([statements], index) => ({
      conditions: [`span.name == "${index}"`],
      statements: statements.map(escaped),
    }));
    return expectSame(transform(groups), [tracesRequest(EDITS.map((_, index) => ({ ...SPAN, name: String(index) })))]);
  });
});

describe("processors", () => {
  const real = captures.flatMap(({ traces, logs }) => [
    traces.whole,
    ...(logs ? [{ signal: "logs", body: logs.whole }] : []),
  ]);
  const requests = [...TRAFFIC, spanRequest, { signal: "logs", body: logRequest }, ...real];
  test.each(Object.entries(PROCESSOR_CASES))("%s", (_, config) => {
    const signals = Object.keys(config.service?.pipelines ?? { traces: 1, logs: 1 });
    return expectSame(
      config,
      requests.filter((request) => signals.includes(request.signal ?? "traces")),
    );
  });
});

describe("routing", () => {
  test.each(Object.entries(ROUTING_CASES))("%s", (_, { signal, routing }) => {
    const outputs = ["a", "b", "rest"];
    const pipelines = {
      [signal]: { receivers: ["otlp"], exporters: ["routing"] },
      ...Object.fromEntries(
        outputs.map((name) => [`${signal}/${name}`, { receivers: ["routing"], exporters: [`otlp_http/${name}`] }]),
      ),
    };
    const requests = TRAFFIC.filter((request) => request.signal === signal);
    return expectSame({ connectors: { routing }, service: { pipelines } }, requests, { outputs, build: "routing" });
  });
});
