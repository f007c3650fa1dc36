import { defineStatefulProcessor, referencesTo } from "agentcol";
import { detectConfig } from "./config.js";
import { Detector } from "./detector.js";

const TICK = 100;
const SWEEP_INTERVAL = 3_600_000;

export default defineStatefulProcessor({
  type: "detect",
  config: detectConfig,
  signals: ["traces", "logs"],
  references: ({ notify }) => referencesTo("exporters", notify, "notify"),
  create(config, context) {
    const { clock, events, findings, meter, id } = context;
    const detector = new Detector(config, context);
    const warnOfQueue = (exporter: string, fraction: number) => void detector.alerts.warnOfQueue(exporter, fraction);
    let cleanups: (() => unknown)[] = [];
    return {
      async start() {
        await detector.restore();
        findings.sources.add(detector);
        events.on("queueFilling", warnOfQueue);
        cleanups = [
          clock.every(TICK, () => detector.tick()),
          clock.every(SWEEP_INTERVAL, () => detector.sweep()),
          meter.gauge(
            "agentcol_detect_live_traces",
            "Traces being followed.",
            { processor: id },
            () => detector.liveTraces,
          ),
          () => detector.close(),
        ];
      },
      async stop() {
        events.off("queueFilling", warnOfQueue);
        for (const cleanup of cleanups) await cleanup();
        findings.sources.delete(detector);
      },
      traces: (batch, flow) => detector.takeSpans(batch, flow),
      logs: (batch, flow) => detector.takeRecords(batch, flow),
    };
  },
});
