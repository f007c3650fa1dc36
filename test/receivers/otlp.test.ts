import { gzipSync } from "node:zlib";
import { OTLPMetricExporter as JsonMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPMetricExporter as ProtoMetricExporter } from "@opentelemetry/exporter-metrics-otlp-proto";
import { AggregationType, MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { Batch, grpcClientConfig, OtlpGrpcClient } from "agentcol";
import { expect, onTestFinished, test } from "vitest";
import { otlpReceiver, startBinary } from "../support/binary.js";
import { captures } from "../support/captures.js";
import { grpcClient, httpBackend, post } from "../support/network.js";
import { decode, tracesRequest } from "../support/otlp.js";

const JSON_TYPE = { "content-type": "application/json; charset=utf-8" };

async function forwarder(signals = ["traces", "logs", "metrics"], limit = undefined) {
  const [receiver, backend] = [await otlpReceiver(), await httpBackend()];
  Object.assign(receiver.config.protocols.http, { max_request_body_size: limit });
  Object.assign(receiver.config.protocols.grpc, { max_recv_msg_size_mib: limit && limit / 2 ** 20 });
  await startBinary({
    receivers: { otlp: receiver.config },
    exporters: {
      otlp_http: { endpoint: backend.url, sending_queue: { num_consumers: 1, batch: { flush_timeout: "0s" } } },
    },
    service: {
      pipelines: Object.fromEntries(
        signals.map((signal) => [signal, { receivers: ["otlp"], exporters: ["otlp_http"] }]),
      ),
    },
  });
  return { ...receiver, backend };
}

test("every capture leaves an empty pipeline as it came, by each transport and encoding", async () => {
  const { url, grpc, backend } = await forwarder();
  const [call, callGzipped] = [grpcClient(grpc), grpcClient(grpc, { "grpc.default_compression_algorithm": 2 })];
  async function through(signal, send) {
    backend.requests.length = 0;
    await send();
    await expect.poll(() => backend.requests.length, { interval: 2 }).toBe(1);
    return backend.bodies(signal)[0];
  }
  for (const capture of captures) {
    for (const signal of ["traces", "logs"].filter((name) => capture[name]?.whole.length)) {
      const { whole, json } = capture[signal];
      for (const send of [
        () => post(url, signal, whole),
        () => post(url, signal, gzipSync(whole), { "content-encoding": "gzip" }),
        () => call(signal, whole),
        () => callGzipped(signal, whole),
      ]) {
        expect((await through(signal, send)).equals(whole), capture.name).toBe(true);
      }
      if (json)
        expect(decode(signal, await through(signal, () => post(url, signal, json, JSON_TYPE))), capture.name).toEqual(
          decode(signal, whole),
        );
    }
  }
});

test("metrics from the SDK mean the same as JSON and as protobuf", async () => {
  const { url, backend } = await forwarder();
  const reader = new (class extends MetricReader {
    async onShutdown() {}
    async onForceFlush() {}
  })();
  const views = [{ instrumentName: "exponential", aggregation: { type: AggregationType.EXPONENTIAL_HISTOGRAM } }];
  const meter = new MeterProvider({ readers: [reader], views }).getMeter("test");
  meter.createUpDownCounter("sum", { valueType: 0 }).add(-3, { route: "/" });
  meter.createGauge("gauge").record(0.5);
  for (const name of ["histogram", "exponential"])
    for (const value of [0.001, 7, 900]) meter.createHistogram(name).record(value);
  const { resourceMetrics } = await reader.collect();
  for (const [index, Exporter] of [ProtoMetricExporter, JsonMetricExporter].entries()) {
    await new Promise((resolve) => new Exporter({ url: `${url}/v1/metrics` }).export(resourceMetrics, resolve));
    await expect.poll(() => backend.requests.length).toBe(index + 1);
  }
  const [fromProto, fromJson] = backend.bodies("metrics").map((body) => decode("metrics", body));
  expect(fromProto.resourceMetrics[0].scopeMetrics[0].metrics).toHaveLength(4);
  expect(fromJson).toEqual(fromProto);
});

test("HTTP answers each bad request as the specification says, and lets none of it through", async () => {
  const { url, backend } = await forwarder(["traces"], 2 ** 20);
  const good = tracesRequest([{ name: "good" }]);
  const nested = (depth) => `${'{"arrayValue":{"values":['.repeat(depth)}${"]}}".repeat(depth)}`;
  const spanJson = (span) => `{"resourceSpans":[{"scopeSpans":[{"spans":[${span}]}]}]}`;
  const cases = [
    [400, /runs past the end/, post(url, "traces", Buffer.concat([good, good.subarray(0, -3)]))],
    [400, /traceId must be 16 bytes, not 3/, post(url, "traces", tracesRequest([{}, { traceId: "abcdef" }]))],
    [400, /not valid gzip/, post(url, "traces", good, { "content-encoding": "gzip" })],
    [400, /^{"code":3,"message":"the body is not valid JSON"}$/, post(url, "traces", "a prompt", JSON_TYPE)],
    [400, /Span.name must be a string/, post(url, "traces", spanJson('{"name":1}'), JSON_TYPE)],
    [400, /nested more than/, post(url, "traces", spanJson(`{"attributes":[{"value":${nested(20_000)}}]}`), JSON_TYPE)],
    [404, /post to \/v1\/traces/, post(url, "logs", good)],
    [405, /POST/, fetch(`${url}/v1/traces`)],
    [413, /larger than the limit/, post(url, "traces", Buffer.alloc(2 ** 20 + 1))],
    [
      413,
      /larger than the limit/,
      post(url, "traces", gzipSync(Buffer.alloc(2 ** 26)), { "content-encoding": "gzip" }),
    ],
    [415, /Content-Type/, post(url, "traces", good, { "content-type": "text/plain" })],
    [415, /unknown compression/, post(url, "traces", good, { "content-encoding": "br" })],
    [200, /^$/, post(url, "traces", "")],
    [200, /^{}$/, post(url, "traces", "\ufeff{}", JSON_TYPE)],
  ];
  for (const [status, message, pending] of cases) {
    const response = await pending;
    expect([response.status, await response.text()]).toEqual([status, expect.stringMatching(message)]);
  }
  await post(url, "traces", tracesRequest([{ name: "last" }]));
  await expect.poll(() => backend.spans().map(({ name }) => name)).toEqual(["last"]);
});

test("gRPC answers each bad request with its code", async () => {
  const { grpc } = await forwarder(["traces"], 2 ** 20);
  const large = tracesRequest([{ name: "x".repeat(2 ** 21) }]);
  await expect(grpcClient(grpc)("traces", Buffer.from("junk"))).rejects.toMatchObject({ code: 3 });
  await expect(grpcClient(grpc)("traces", large)).rejects.toMatchObject({ code: 8 });
  await expect(grpcClient(grpc, { "grpc.default_compression_algorithm": 2 })("traces", large)).rejects.toMatchObject({
    code: 8,
  });
  await expect(grpcClient(grpc)("logs", Buffer.alloc(0))).rejects.toMatchObject({ code: 12 });
  await expect(grpcClient(grpc)("traces", Buffer.alloc(0))).resolves.toHaveLength(0);
});

test("one gRPC connection carries more calls than HTTP/2's guard against resets allows", async () => {
  const client = new OtlpGrpcClient((await forwarder()).grpc, grpcClientConfig.parse({ tls: { insecure: true } }));
  onTestFinished(() => client.close());
  const call = () => client.send(Batch.decode("traces", Buffer.alloc(0)), new AbortController().signal);
  for (let round = 0; round < 30; round++) {
    expect(await Promise.all(Array.from({ length: 100 }, call))).toEqual(Array(100).fill({ rejected: 0 }));
  }
});
