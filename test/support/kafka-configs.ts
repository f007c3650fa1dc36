import { otlpReceiver, startBinary } from "./binary.js";
import { QUICK_RETRIES } from "./forwarder.js";
import { httpBackend, post } from "./network.js";

const pipelines = (signals, receiver, exporter) =>
  Object.fromEntries(signals.map((signal) => [signal, { receivers: [receiver], exporters: [exporter] }]));

/** Short timers, so that rebalances and commits are quick. */
export const BRISK = { heartbeat_interval: "200ms", autocommit: { interval: "100ms" } };

/** A collector from OTLP to Kafka. `start` may run the Go Collector instead. */
export async function startProducer(kafka, { signals = ["traces"], start = startBinary, service = {} } = {}) {
  const receiver = await otlpReceiver();
  const run = await start({
    receivers: { otlp: receiver.config },
    exporters: { kafka: { ...QUICK_RETRIES, ...kafka } },
    service: { pipelines: pipelines(signals, "otlp", "kafka"), ...service },
  });
  async function send(body, signal = "traces") {
    const reply = await post(receiver.url, signal, body);
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  }
  return { run, send };
}

/** A collector from Kafka to a backend that records what it gets. */
export async function startConsumer(kafka, options = {}) {
  const { signals = ["traces"], start = startBinary, service = {}, backend = await httpBackend(), folder } = options;
  const config = {
    receivers: { kafka: { ...BRISK, ...kafka } },
    exporters: { otlp_http: { endpoint: backend.url, ...QUICK_RETRIES } },
    service: { pipelines: pipelines(signals, "kafka", "otlp_http"), ...service },
  };
  return { run: await start(config, { folder }), backend };
}
