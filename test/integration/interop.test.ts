import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { install } from "../peers/server.js";
import { otlpReceiver, scratchFolder } from "../support/binary.js";
import { captures } from "../support/captures.js";
import { authority } from "../support/certificates.js";
import { startForwarder } from "../support/forwarder.js";
import { httpBackend, post } from "../support/network.js";
import { buildOtelcol, startOtelcol } from "../support/otelcol.js";
import { spansOf } from "../support/otlp.js";

const auth = { authenticator: "bearertokenauth" };
const extensions = { bearertokenauth: { token: "a-token" } };

let bin;
beforeAll(async () => {
  bin = await install("sdks");
  await buildOtelcol();
});

test("the Python and Go SDKs export over gRPC and HTTP, with TLS and a token", async () => {
  const { ca_file, issue } = authority(scratchFolder());
  const backend = await httpBackend();
  const { url, grpc } = await startForwarder(
    { otlp_http: { endpoint: backend.url } },
    { server: { tls: issue("server"), auth }, extensions },
  );
  const senders = {
    python: [join(bin, "python"), join(import.meta.dirname, "../peers/sdks/send.py")],
    go: [join(bin, "go-sender")],
  };
  const expected = [];
  for (const [language, [program, ...args]] of Object.entries(senders)) {
    for (const [protocol, endpoint] of [
      ["grpc", `https://${grpc}`],
      ["http/protobuf", url.replace("http:", "https:")],
    ]) {
      for (const token of ["wrong", "a-token"]) {
        const name = `${language} ${protocol} ${token}`;
        const env = {
          OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
          OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
          OTEL_EXPORTER_OTLP_CERTIFICATE: ca_file,
          OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
          OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${token}`,
        };
        await promisify(execFile)(program, [...args, name], { env });
        if (token === "a-token") expected.push(name);
      }
    }
  }
  await expect.poll(() => backend.spans().map(({ name }) => name)).toEqual(expected);
});

const ourSide = async (exporters, server) => startForwarder(exporters, { server, extensions });

async function goSide(exporters, server) {
  const receiver = await otlpReceiver();
  for (const protocol of Object.values(receiver.config.protocols)) Object.assign(protocol, server);
  const service = {
    extensions: ["bearertokenauth"],
    pipelines: { traces: { receivers: ["otlp"], exporters: Object.keys(exporters) } },
  };
  await startOtelcol({ receivers: { otlp: receiver.config }, exporters, extensions, service });
  return receiver;
}

test.each([
  ["agentcol to the Go Collector", ourSide, goSide],
  ["the Go Collector to agentcol", goSide, ourSide],
])("from %s, spans arrive the same in every transport, encoding and codec", async (_, startFront, startBack) => {
  const { ca_file, issue } = authority(scratchFolder());
  const backend = await httpBackend();
  const back = await startBack(
    { otlp_http: { endpoint: backend.url } },
    { tls: { ...issue("server"), client_ca_file: ca_file }, auth },
  );
  const client = { tls: { ca_file, ...issue("client") }, auth };
  const overHttp = { endpoint: back.url.replace("http:", "https:"), ...client };
  const exporters = [
    ["otlp_http/json", { ...overHttp, encoding: "json" }],
    ...["none", "gzip", "zstd", "snappy", "deflate"].map((compression) => [
      `otlp_http/${compression}`,
      { ...overHttp, compression },
    ]),
    ...["none", "gzip", "zstd", "snappy"].map((compression) => [
      `otlp_grpc/${compression}`,
      { endpoint: back.grpc, ...client, compression },
    ]),
  ];
  const front = await startFront(Object.fromEntries(exporters), {});
  const request = Buffer.concat(
    captures.filter(({ scenario }) => scenario === "pii_conversation").map(({ traces }) => traces.whole),
  );
  await post(front.url, "traces", request);

  await expect.poll(() => backend.requests.length).toBe(exporters.length);
  const essentials = (bytes) =>
    spansOf(bytes).map(({ spanId, name, attributes, events, startTimeUnixNano }) => [
      spanId,
      name,
      attributes,
      events,
      startTimeUnixNano,
    ]);
  for (const body of backend.bodies("traces")) expect(essentials(body)).toEqual(essentials(request));
});
