import { alertOf, Batch, defineExporter, defineReceiver, VirtualClock, z } from "agentcol";
import { startCollector } from "agentcol/collector";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { logRecordsOf, spansOf } from "./otlp.js";

/**
 * A collector in this process on a virtual clock, with `processors` in the order given. It has the
 * exporters `out` and `out/alerts`, which record what they get. `config` replaces whole sections.
 */
export async function startPipeline(
  processors,
  { signals = ["traces", "logs"], service = {}, config = {}, components = [] } = {},
) {
  const sent = [];
  const log = [];
  const clock = new VirtualClock(1_800_000_000_000);
  const pipeline = { receivers: ["in"], processors: Object.keys(processors), exporters: ["out"] };
  const collector = await startCollector({
    yaml: stringify({
      receivers: { in: null },
      processors,
      exporters: { out: null, "out/alerts": null },
      ...config,
      service: {
        storage: { type: "memory" },
        pipelines: Object.fromEntries(signals.map((signal) => [signal, pipeline])),
        ...service,
      },
    }),
    components: [
      defineReceiver({ type: "in", config: z.strictObject({}), create: () => ({}) }),
      defineExporter({
        type: "out",
        config: z.strictObject({}),
        create: (_, { id }) => ({ send: async (batch) => void sent.push({ id, batch }) }),
      }),
      ...components,
    ],
    clock,
    log: pino({}, { write: (line) => log.push(line) }),
  });
  onTestFinished(() => collector.stop());

  async function batches(signal, exporter = "out") {
    await collector.flush();
    return sent.filter(({ id, batch }) => id === exporter && batch.signal === signal).map(({ batch }) => batch);
  }
  const bytes = async (signal, exporter = "out") =>
    Buffer.concat((await batches(signal, exporter)).map((batch) => batch.encode()));
  return {
    collector,
    clock,
    log,
    bytes,
    send: (request, signal = "traces", metadata = undefined) =>
      collector.consume("in", Batch.decode(signal, request, metadata)),
    /** Lets time pass in steps, so that each timer can act on what the one before it did. */
    async wait(milliseconds, steps = 10) {
      for (let step = 0; step < steps; step++) await clock.advance(milliseconds / steps);
    },
    spans: async (exporter = "out") => spansOf(await bytes("traces", exporter)),
    logRecords: async (exporter = "out") => logRecordsOf(await bytes("logs", exporter)),
    alerts: async () => (await batches("logs", "out/alerts")).flatMap((batch) => batch.items.map(alertOf)),
    metrics: () => collector.meter.registry.metrics(),
  };
}
