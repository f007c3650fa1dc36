import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Batch } from "agentcol";
import { startCollector } from "agentcol/collector";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { scratchFolder } from "../support/binary.js";
import { captures } from "../support/captures.js";
import { decode, spansOf, tracesRequest } from "../support/otlp.js";

const API = pathToFileURL(join(import.meta.dirname, "../../dist/src/index.js"));

/** `probe` notes its thread on each span, and does what a span's name asks for. */
const PLUGIN = `
import { threadId } from "node:worker_threads";
import { defineExporter, defineProcessor, defineReceiver, OverloadedError, z } from "${API}";
const config = z.strictObject({});
export const input = defineReceiver({ type: "in", config, create: () => ({}) });
export const output = defineExporter({ type: "out", config, create: () => ({ send: async () => {} }) });
export const probe = defineProcessor({
  type: "probe",
  config,
  create: (_, { meter, log }) => ({
    traces(batch) {
      const [{ name }] = batch.items;
      if (name === "die" && threadId > 0) process.exit(1);
      if (name === "busy") throw new OverloadedError("busy");
      if (name === "log") log.warn({ spans: batch.count }, "seen");
      meter.counter("probed_total", "Spans.", ["name"]).inc({ name }, batch.count);
      meter.histogram("probed_size", "Spans a batch.", ["name"], [1, 10]).labels(name).observe(batch.count);
      for (const span of batch) span.attributes.set("thread", threadId);
      return batch;
    },
  }),
});`;

async function start(workers, processors, { pipeline = Object.keys(processors), exporters = { out: null } } = {}) {
  const plugin = join(scratchFolder(), "plugin.mjs");
  writeFileSync(plugin, PLUGIN);
  const route = { receivers: ["in"], processors: pipeline, exporters: Object.keys(exporters) };
  const service = { workers, secret: "one secret for every count", storage: { type: "memory" } };
  const log = [];
  const collector = await startCollector({
    yaml: stringify(
      {
        plugins: [plugin],
        receivers: { in: null },
        processors,
        exporters,
        service: { ...service, pipelines: { traces: route, logs: route } },
      },
      { aliasDuplicateObjects: false },
    ),
    log: pino({}, { write: (line) => log.push(JSON.parse(line)) }),
  });
  onTestFinished(() => collector.stop());
  const queued = [];
  collector.events.on("queued", (exporter, batch) =>
    queued.push({ exporter, signal: batch.signal, bytes: batch.encode() }),
  );
  const send = (bytes, signal = "traces") => collector.consume("in", Batch.decode(signal, bytes));
  const threads = (exporter = "out") =>
    queued.filter((entry) => entry.exporter === exporter).map(({ bytes }) => spansOf(bytes)[0].attributes.thread);
  return { collector, queued, send, threads, log };
}

const large = (name = "span") => tracesRequest([1, 2, 3].map(() => ({ name, attributes: { text: "x".repeat(9000) } })));

test("the output and its order are the same for any number of workers", async () => {
  const processors = { redact: null, translate: { to: "openinference" }, "translate/back": { to: "gen_ai" } };
  const outputs = [];
  for (const workers of [1, 3]) {
    const exporters = { out: null, "out/own": { processors: ["translate/back"] } };
    const { send, queued } = await start(workers, processors, { pipeline: ["redact", "translate"], exporters });
    await Promise.all(captures.map(({ traces }) => send(traces.whole)));
    for (const { traces, logs } of captures) await Promise.all([send(traces.whole), logs && send(logs.whole, "logs")]);
    const of = (name, kind) =>
      queued
        .filter(({ exporter, signal }) => exporter === name && signal === kind)
        .map(({ bytes }) => decode(kind, bytes));
    outputs.push([of("out", "traces"), of("out", "logs"), of("out/own", "traces"), of("out/own", "logs")]);
  }
  expect(outputs[0][2]).toHaveLength(2 * captures.length);
  expect(JSON.stringify(outputs[1]) === JSON.stringify(outputs[0])).toBe(true);
});

test("one thread does all by default", async () => {
  const { send, threads } = await start(undefined, { probe: null });
  await send(large());
  expect(threads()).toEqual([0]);
});

test("workers take large batches after a stateful processor and for one exporter, and leave shared bytes alone", async () => {
  const exporters = { out: { processors: ["probe"] }, "out/plain": null };
  const { send, threads } = await start(2, { detect: null, probe: null }, { pipeline: ["detect"], exporters });
  const request = large();
  await send(request);
  await send(tracesRequest([{}]));
  expect(threads()).toEqual([expect.toSatisfy((thread) => thread > 0), 0]);
  expect(threads("out/plain")).toEqual([undefined, undefined]);
  expect(spansOf(request)).toHaveLength(3);
});

test("a worker's metrics, logs and refusals reach the main thread", async () => {
  const { send, collector, log, threads } = await start(2, { probe: null });
  await send(large("log"));
  await send(large("log"));
  await expect(send(large("busy"))).rejects.toThrow("busy");
  expect(threads()).not.toContain(0);
  const metrics = await collector.meter.registry.metrics();
  expect(metrics).toContain('probed_total{name="log"} 6');
  expect(metrics).toContain('probed_size_sum{name="log"} 6');
  expect(metrics).toContain('otelcol_processor_outgoing_items_total{processor="probe",otel_signal="traces"} 6');
  expect(log).toContainEqual(
    expect.objectContaining({ level: 40, msg: "seen", spans: 3, component: "processors/probe" }),
  );
});

test("a worker that dies fails its requests retryably, and is replaced", async () => {
  const { send, threads, collector } = await start(2, { probe: null });
  await send(large());
  const [first] = threads();
  await expect(send(large("die"))).rejects.toThrow("a worker thread died");
  expect(threads()).toHaveLength(1);
  await expect.poll(() => send(large()).then(() => threads().at(-1))).toBeGreaterThan(first);
  expect(await collector.meter.registry.metrics()).toContain("agentcol_worker_deaths_total 1");
});
