/** Clients and backends on loopback. The gRPC ones are grpc-js, which the product does not use. */
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import grpc from "@grpc/grpc-js";
import { onTestFinished } from "vitest";
import { logRecordsOf, spansOf } from "./otlp.js";

const SERVICES = { traces: "trace.v1.Trace", logs: "logs.v1.Logs", metrics: "metrics.v1.Metrics" };
const grpcPath = (signal) => `/opentelemetry.proto.collector.${SERVICES[signal]}Service/Export`;
const same = (bytes) => bytes;

export const post = (url, signal, body, headers = {}) =>
  fetch(`${url}/v1/${signal}`, {
    method: "POST",
    body,
    headers: { "content-type": "application/x-protobuf", ...headers },
  });

/** Returns a function that makes one Export call, and rejects with grpc-js's error. */
export function grpcClient(endpoint, options = {}, credentials = grpc.credentials.createInsecure()) {
  const client = new grpc.Client(endpoint, credentials, options);
  onTestFinished(() => client.close());
  return (signal, bytes, metadata = new grpc.Metadata()) =>
    promisify(client.makeUnaryRequest).call(client, grpcPath(signal), same, same, bytes, metadata);
}

/** Records every request in `attempts`, and those that it accepted in `requests`. */
class Backend {
  attempts = [];
  requests = [];
  bodies = (signal) => this.requests.filter((request) => request.signal === signal).map(({ body }) => body);
  spans = () => this.bodies("traces").flatMap(spansOf);
  logRecords = () => this.bodies("logs").flatMap(logRecordsOf);
  json = () => this.requests.map(({ body }) => JSON.parse(body));
}

/** `answer(request, response)` may return `{status, headers, body}`. Returning nothing accepts. */
export async function httpBackend(answer = (_request, _response) => undefined, port = 0) {
  const backend = new Backend();
  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined);
    if (!raw) return;
    const { url: path, headers } = incoming;
    const body = headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
    const request = { path, headers, body, signal: path.split("/").at(-1), time: Date.now() };
    backend.attempts.push(request);
    const { status = 200, headers: replyHeaders, body: reply } = (await answer(request, response)) ?? {};
    if (status < 300) backend.requests.push(request);
    response.writeHead(status, replyHeaders).end(reply);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(backend, { server, url: `http://127.0.0.1:${server.address().port}` });
}

/** `answer(request)` may return a gRPC error such as `{code: 14}`. Returning nothing accepts. */
export async function grpcBackend(
  answer = (_request) => undefined,
  options = {},
  credentials = grpc.ServerCredentials.createInsecure(),
) {
  const backend = new Backend();
  const server = new grpc.Server(options);
  for (const signal of Object.keys(SERVICES)) {
    const handle = async (call, done) => {
      const request = { signal, body: call.request, headers: call.metadata.getMap(), time: Date.now() };
      backend.attempts.push(request);
      const error = await answer(request);
      if (!error) backend.requests.push(request);
      done(error, Buffer.alloc(0));
    };
    server.register(grpcPath(signal), handle, same, same, "unary");
  }
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", credentials);
  onTestFinished(() => server.forceShutdown());
  return Object.assign(backend, { server, endpoint: `127.0.0.1:${port}` });
}
