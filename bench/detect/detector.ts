import { Batch, defineExporter, defineReceiver, fromObject, type Traces, type Value, VirtualClock, z } from "agentcol";
import { startCollector } from "agentcol/collector";
import { pino } from "pino";
import { stringify } from "yaml";
import type { TraceSteps } from "../load/traces.js";

const START = 1_800_000_000_000;

/** A collector in this process with `detect` alone, on a virtual clock. It discards what it exports. */
export async function startDetector(detect: object) {
  const clock = new VirtualClock(START);
  const none = z.strictObject({});
  const pipelines = { traces: { receivers: ["in"], processors: ["detect"], exporters: ["out"] } };
  const collector = await startCollector({
    yaml: stringify({
      receivers: { in: null },
      processors: { detect },
      exporters: { out: null },
      service: { storage: { type: "memory" }, pipelines },
    }),
    components: [
      defineReceiver({ type: "in", config: none, create: () => ({}) }),
      defineExporter({ type: "out", config: none, create: () => ({ send: async () => undefined }) }),
    ],
    clock,
    log: pino({ level: "error" }),
  });
  return { collector, clock };
}

const hex = (number: number, digits: number) => (number + 1).toString(16).padStart(digits, "0");

/** Steps of trace number `trace`, a second apart, from step number `first` on. An `invoke_agent` step is the root. */
export function requestOf(steps: TraceSteps, trace: number, first = 0): Traces {
  const root = "f".repeat(16);
  const spans = steps.map(({ name, attributes }, index) => {
    const isRoot = attributes["gen_ai.operation.name"] === "invoke_agent";
    const start = START + (first + index) * 1000;
    return {
      name,
      traceId: hex(trace, 32),
      spanId: isRoot ? root : hex(first + index, 16),
      parentSpanId: isRoot ? "" : root,
      startTimeUnixNano: `${isRoot ? START : start}000000`,
      endTimeUnixNano: `${start + 900}000000`,
    };
  });
  const batch = Batch.decode("traces", fromObject("traces", { resourceSpans: [{ scopeSpans: [{ spans }] }] }));
  batch.items.forEach((span, index) => {
    for (const [key, value] of Object.entries(steps[index]?.attributes ?? {})) span.attributes.set(key, value as Value);
  });
  return batch.fork();
}
