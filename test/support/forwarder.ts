import { otlpReceiver, startBinary } from "./binary.js";

export const QUICK_RETRIES = { retry_on_failure: { initial_interval: "10ms", max_interval: "50ms" } };

/** The binary with one traces pipeline from `otlp` to `exporters`. `server` adds keys to both protocols. */
export async function startForwarder(
  exporters,
  { server = {}, http = {}, extensions = {}, processors = {}, service = {}, ...options } = {},
) {
  const receiver = await otlpReceiver();
  Object.assign(receiver.config.protocols.grpc, server);
  Object.assign(receiver.config.protocols.http, server, http);
  const traces = { receivers: ["otlp"], processors: Object.keys(processors), exporters: Object.keys(exporters) };
  const config = {
    receivers: { otlp: receiver.config },
    processors,
    exporters,
    extensions,
    service: { extensions: Object.keys(extensions), pipelines: { traces }, ...service },
  };
  return { ...receiver, config, run: await startBinary(config, options) };
}
