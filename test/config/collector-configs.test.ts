import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Metadata } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { freePort, startBinary } from "../support/binary.js";
import { grpcBackend, grpcClient, httpBackend, post } from "../support/network.js";
import { spansOf, tracesRequest } from "../support/otlp.js";

/** Collector configs in the shapes that vendors ask for, with the path and header that each backend expects. */
test.each([
  ["datadog-otlp", "/v1/traces", { "dd-api-key": "0123" }],
  ["grafana-tempo", undefined, { "x-scope-orgid": "agents", authorization: "Basic 0123" }],
  ["honeycomb", undefined, { "x-honeycomb-team": "0123" }],
  ["langfuse", "/api/public/otel/v1/traces", { authorization: "Basic 0123", "x-langfuse-ingestion-version": "4" }],
  ["langsmith-fanout", "/otel/v1/traces", { "x-api-key": "0123" }],
  ["phoenix", "/v1/traces", { authorization: "Bearer 0123" }],
  ["tail-sampling-gateway", "/v1/traces", {}],
])("%s runs as written, but for its ports", async (name, path, headers) => {
  const [overHttp, overGrpc] = [await httpBackend(), await grpcBackend()];
  const own = Object.fromEntries(
    await Promise.all([4317, 4318, 5317, 13133].map(async (port) => [port, `127.0.0.1:${await freePort()}`])),
  );
  const written = readFileSync(join(import.meta.dirname, `../fixtures/configs/${name}.yaml`), "utf8");
  const yaml = written.replace(
    /127\.0\.0\.1:(\d+)/g,
    (_, port) => own[port] ?? (port === "14317" ? overGrpc.endpoint : new URL(overHttp.url).host),
  );
  await startBinary(yaml, {
    env: Object.fromEntries([...written.matchAll(/\$\{env:(\w+)/g)].map(([, variable]) => [variable, "0123"])),
  });

  const request = tracesRequest([
    { name: "kept", status: { code: 2 }, attributes: { "openinference.span.kind": "LLM" } },
  ]);
  if (written.includes(":4318")) await post(`http://${own[4318]}`, "traces", request);
  else await grpcClient(own[4317])("traces", request, Metadata.fromHttp2Headers({ authorization: "Bearer 0123" }));

  const arrival = () => [...overHttp.requests, ...overGrpc.requests].find((each) => each.path === path);
  await expect.poll(arrival, { timeout: 40_000 }).toMatchObject({ headers });
  expect(spansOf(arrival().body)).toMatchObject([{ name: "kept" }]);
});
