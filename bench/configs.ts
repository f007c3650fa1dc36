import type { Case } from "./case.js";

export type Side = "agentcol" | "go";

/** The same job in each side's config. */
export function configFor(side: Side, test: Case, port: number, sinkPorts: readonly number[]): object {
  const { wire, storage = "disk" } = test;
  const processors = (side === "go" ? test.peer : test.processors) ?? {};
  const extensions =
    side === "agentcol" ? test.extensions : storage === "disk" ? { file_storage: { directory: ".", fsync: true } } : {};
  const exporters = Object.fromEntries(
    sinkPorts.map((sink, index) => {
      const common = { compression: wire === "gzip" ? "gzip" : "none", ...(side === "go" && tunedExporter(test)) };
      return wire === "grpc"
        ? [`otlp_grpc/${index}`, { endpoint: `127.0.0.1:${sink}`, tls: { insecure: true }, ...common }]
        : [
            `otlp_http/${index}`,
            { endpoint: `http://127.0.0.1:${sink}`, encoding: wire === "json" ? "json" : "proto", ...common },
          ];
    }),
  );
  const endpoint = `127.0.0.1:${port}`;
  return {
    receivers: {
      otlp: { protocols: wire === "grpc" ? { grpc: { endpoint, max_recv_msg_size_mib: 64 } } : { http: { endpoint } } },
    },
    processors,
    extensions,
    exporters,
    service: {
      ...(side === "agentcol" && { storage: { type: storage }, ...test.service }),
      telemetry: { metrics: { level: "none" } },
      extensions: Object.keys(extensions ?? {}),
      pipelines: {
        [wire === "logs" ? "logs" : "traces"]: {
          receivers: ["otlp"],
          processors: Object.keys(processors),
          exporters: Object.keys(exporters),
        },
      },
    },
  };
}

/** Batching pays only where requests would be small: it costs the Go Collector a pass over the data. */
function tunedExporter({ wire, storage = "disk", perRequest, samples }: Case): object {
  return {
    ...(wire === "gzip" && { compression_params: { level: 1 } }),
    sending_queue: {
      queue_size: 10_000,
      block_on_overflow: true,
      num_consumers: 4,
      ...(storage === "disk" && { storage: "file_storage" }),
      ...((perRequest === 1 || samples) && { batch: { flush_timeout: "50ms", sizer: "items", min_size: 100 } }),
    },
  };
}
