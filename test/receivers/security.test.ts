import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { join } from "node:path";
import { connect } from "node:tls";
import { CODECS, TooLargeError } from "agentcol";
import { hashSync } from "bcryptjs";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/binary.js";
import { authority } from "../support/certificates.js";
import { QUICK_RETRIES, startForwarder } from "../support/forwarder.js";
import { grpcBackend, grpcClient, httpBackend, post } from "../support/network.js";
import { spansOf, tracesRequest } from "../support/otlp.js";

const namesAt = (backend) => backend.spans().map(({ name }) => name);
const sinkTo = (backend) => ({ otlp_http: { endpoint: backend.url } });
const portOf = (address) => Number(address.split(":").at(-1));

test("mutual TLS and a token carry spans between two collectors, in each codec, and nothing else gets in", async () => {
  const { ca_file, issue } = authority(scratchFolder());
  const backend = await httpBackend();
  const auth = { authenticator: "bearertokenauth" };
  const back = await startForwarder(sinkTo(backend), {
    server: { tls: { ...issue("server"), client_ca_file: ca_file }, auth },
    extensions: { bearertokenauth: { tokens: ["older-token", "newer-token"] } },
  });
  const tls = { ca_file, ...issue("client") };
  const overHttp = { endpoint: back.url.replace("http:", "https:"), tls, auth };
  const overGrpc = { endpoint: back.grpc.replace("127.0.0.1", "localhost"), tls, auth };
  const good = [
    ...["zstd", "snappy", "deflate"].map((compression) => [`otlp_http/${compression}`, { ...overHttp, compression }]),
    ...["zstd", "snappy"].map((compression) => [`otlp_grpc/${compression}`, { ...overGrpc, compression }]),
  ];
  const bad = Object.entries({ otlp_http: overHttp, otlp_grpc: overGrpc }).flatMap(([type, keys]) => [
    [`${type}/no-token`, { ...keys, auth: undefined }],
    [`${type}/no-certificate`, { ...keys, tls: { ca_file } }],
    [`${type}/untrusting`, { ...keys, tls: { ...tls, ca_file: undefined } }],
  ]);
  const front = await startForwarder(Object.fromEntries([...good, ...bad]), {
    extensions: { bearertokenauth: { token: "newer-token" } },
  });
  await post(front.url, "traces", tracesRequest([{ name: "hello" }]));
  await expect.poll(() => bad.filter(([id]) => !front.run.stderr.includes(`exporters/${id}`))).toEqual([]);
  await expect.poll(() => namesAt(backend)).toEqual(good.map(() => "hello"));
  expect(front.run.stderr + back.run.stderr).not.toContain("er-token");
});

test("a renewed certificate is served without a restart", async () => {
  const { ca_file, issue } = authority(scratchFolder());
  const { url } = await startForwarder(
    { debug: null },
    { server: { tls: { ...issue("server"), reload_interval: "10ms" } } },
  );
  async function serial() {
    const socket = connect({ host: "127.0.0.1", port: portOf(url), ca: readFileSync(ca_file) });
    await once(socket, "secureConnect");
    const { serialNumber } = socket.getPeerCertificate();
    socket.destroy();
    return serialNumber;
  }
  const first = await serial();
  issue("server");
  await expect.poll(serial).not.toBe(first);
});

test("basic authentication reads an htpasswd file saved on Windows", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "users"), `\ufeffann:${hashSync("p:ss", 4)}\r\nbob:plain\r\n`);
  const { url, grpc } = await startForwarder(
    { debug: null },
    {
      folder,
      server: { auth: { authenticator: "basicauth" } },
      extensions: { basicauth: { htpasswd: { file: "users" } } },
    },
  );
  const statuses = ["ann:p:ss", "bob:plain", "ann:plain", "eve:"].map(
    async (pair) => (await post(url, "traces", "", { authorization: `Basic ${btoa(pair)}` })).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 200, 401, 401]);
  await expect(grpcClient(grpc)("traces", Buffer.alloc(0))).rejects.toMatchObject({ code: 16 });
});

test("tenants' headers are passed on, and no request mixes tenants", async () => {
  const [first, second] = [await httpBackend(), await grpcBackend()];
  const common = { auth: { authenticator: "headers_setter" }, sending_queue: { batch: { flush_timeout: "1h" } } };
  const { url, run } = await startForwarder(
    {
      otlp_http: { endpoint: first.url, ...common },
      otlp_grpc: { endpoint: second.endpoint, tls: { insecure: true }, ...common },
    },
    {
      server: { include_metadata: true },
      extensions: {
        headers_setter: { headers: [{ key: "X-Scope-OrgID", from_context: "X-Tenant", default_value: "none" }] },
      },
    },
  );
  for (const name of ["a", "b", "a", "none"])
    await post(url, "traces", tracesRequest([{ name }]), name === "none" ? {} : { "x-tenant": name });
  await run.stop();
  for (const { requests } of [first, second]) {
    const seen = requests.map(({ headers, body }) => [
      headers["x-scope-orgid"],
      ...spansOf(body).map(({ name }) => name),
    ]);
    expect(seen.sort()).toEqual([
      ["a", "a", "a"],
      ["b", "b"],
      ["none", "none"],
    ]);
  }
});

test("credentials never follow a redirect", async () => {
  const elsewhere = await httpBackend();
  const backend = await httpBackend(() => ({ status: 307, headers: { location: elsewhere.url } }));
  const { url } = await startForwarder({
    otlp_http: { endpoint: backend.url, headers: { "x-api-key": "key" }, ...QUICK_RETRIES },
  });
  await post(url, "traces", tracesRequest([{}]));
  await expect.poll(() => backend.attempts.length).toBeGreaterThan(1);
  expect(elsewhere.attempts).toEqual([]);
});

test("both exporters go through the proxy that the environment names", async () => {
  const [proxy, backend] = [await httpBackend(), await grpcBackend()];
  proxy.server.on("connect", (_, client) => {
    const upstream = connectTcp(portOf(backend.endpoint), "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client
      .on("error", () => {})
      .pipe(upstream.on("error", () => {}))
      .pipe(client);
  });
  const { url } = await startForwarder(
    {
      otlp_http: { endpoint: "http://backend.invalid" },
      otlp_grpc: { endpoint: "backend.invalid:4317", tls: { insecure: true } },
    },
    { env: { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: "", NO_PROXY: "" } },
  );
  await post(url, "traces", tracesRequest([{ name: "proxied" }]));
  await expect
    .poll(() => [proxy.requests[0]?.path, namesAt(backend)])
    .toEqual(["http://backend.invalid/v1/traces", ["proxied"]]);
});

test("CORS lets in only the allowed origins", async () => {
  const { url } = await startForwarder(
    { debug: null },
    { http: { cors: { allowed_origins: ["https://*.example.com"] } } },
  );
  const allowed = async (origin) => {
    const response = await fetch(`${url}/v1/traces`, {
      method: "OPTIONS",
      headers: { origin, "access-control-request-method": "POST" },
    });
    return response.headers.get("access-control-allow-origin");
  };
  expect([await allowed("https://app.example.com"), await allowed("https://example.org")]).toEqual([
    "https://app.example.com",
    null,
  ]);
});

test("a slow sender holds memory only until it times out, and others are told to retry meanwhile", async () => {
  const { url } = await startForwarder(
    { debug: null },
    { server: { read_timeout: "4s" }, processors: { memory_limiter: { limit_mib: 10 } } },
  );
  const slow = connectTcp(portOf(url), "127.0.0.1")
    .on("error", () => {})
    .resume();
  onTestFinished(() => slow.destroy());
  slow.write(
    `POST /v1/traces HTTP/1.1\r\nhost: x\r\ncontent-type: application/x-protobuf\r\ncontent-length: 9000000\r\n\r\n${"x".repeat(2e6)}`,
  );
  const answer = async () => {
    const { status, headers } = await post(url, "traces", tracesRequest([{}]));
    return [status, headers.has("retry-after")];
  };
  await expect.poll(answer).toEqual([503, true]);
  await expect.poll(answer).toEqual([200, false]);
});

test.each([...CODECS])("%s comes back whole, stops at the limit, and refuses a cut body", async (_, codec) => {
  const plain = Buffer.from("a line of a prompt\n".repeat(200_000));
  const packed = await codec.compress(plain);
  expect((await codec.decompress(packed, plain.length)).equals(plain)).toBe(true);
  await expect(codec.decompress(packed, plain.length - 1)).rejects.toThrow(TooLargeError);
  await expect(codec.decompress(packed.subarray(0, -9), plain.length)).rejects.toThrow(/not valid/);
});
