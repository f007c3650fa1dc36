import { createServer } from "node:http";
import { getHeapStatistics } from "node:v8";
import type { Logger } from "pino";
import { describeError, listen, type Meter } from "../../component/index.js";
import type { TelemetryConfig } from "./config.js";

const DEFAULT_ENDPOINT = { host: "localhost", port: 8888 };
const COUNTER_SUFFIX = /^((?:# \w+ )?otelcol_\w+)_total\b/gm;

/** Serves the collector's own metrics to Prometheus, for as long as the process runs. */
export async function serveMetrics({ metrics, resource }: TelemetryConfig, meter: Meter, log: Logger): Promise<void> {
  if (metrics.level === "none") return;
  observeProcess(meter, resource);
  const chosen = metrics.readers?.map(({ pull }) => pull.exporter.prometheus) ?? (metrics.address && [metrics.address]);
  for (const endpoint of chosen ?? [DEFAULT_ENDPOINT]) {
    const keepSuffix = "without_type_suffix" in endpoint && !endpoint.without_type_suffix;
    const server = createServer(async (request, response) => {
      if (request.url?.split("?", 1)[0] !== "/metrics") return void response.writeHead(404).end();
      const text = await meter.registry.metrics();
      response
        .writeHead(200, { "content-type": meter.registry.contentType })
        .end(keepSuffix ? text : text.replace(COUNTER_SUFFIX, "$1"));
    });
    await listen(server, endpoint).catch((error) => {
      // Nobody asked for the default port, so a second collector on the machine may do without it.
      if (chosen) throw error;
      log.warn(
        { error: describeError(error) },
        "Metrics are not served; choose a port in service.telemetry.metrics.readers",
      );
    });
  }
}

function observeProcess(meter: Meter, resource: TelemetryConfig["resource"]): void {
  const labels = Object.entries({ "service.name": "agentcol", ...resource }).flatMap(([key, value]) =>
    value === null ? [] : [[key.replace(/^\d|\W/g, "_"), value]],
  );
  const cpuSeconds = () => Object.values(process.cpuUsage()).reduce((sum, microseconds) => sum + microseconds / 1e6, 0);
  meter.gauge("target_info", "The collector's resource.", Object.fromEntries(labels), () => 1);
  meter.gauge("otelcol_process_uptime_total", "Seconds since the process started.", {}, process.uptime);
  meter.gauge("otelcol_process_cpu_seconds_total", "User and system CPU time.", {}, cpuSeconds);
  meter.gauge(
    "otelcol_process_memory_rss",
    "Resident bytes, the store's mapped pages included.",
    {},
    process.memoryUsage.rss,
  );
  meter.gauge(
    "otelcol_process_runtime_heap_alloc_bytes",
    "Bytes in use on the heap.",
    {},
    () => getHeapStatistics().used_heap_size,
  );
}
