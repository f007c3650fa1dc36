import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { otlpReceiver, scratchFolder, startBinary } from "../support/binary.js";
import { grpcBackend, httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";

const QUICK = { retry_on_failure: { initial_interval: "10ms", max_interval: "50ms" } };
const namesAt = (backend) =>
  backend
    .spans()
    .map(({ name }) => name)
    .sort();

async function start(exporters, service = {}, folder = scratchFolder()) {
  const receiver = await otlpReceiver();
  const pipelines = { traces: { receivers: ["otlp"], exporters: Object.keys(exporters) } };
  const run = await startBinary(
    { receivers: { otlp: receiver.config }, exporters, service: { pipelines, ...service } },
    { folder },
  );
  return { run, send: (...spans) => post(receiver.url, "traces", tracesRequest(spans)) };
}

test.each(["SIGTERM", "SIGKILL"])(
  "what was acknowledged is sealed on disk, and is delivered after %s",
  async (signal) => {
    let status = 503;
    const backend = await httpBackend(() => ({ status }));
    const settings = [
      { otlp_http: { endpoint: backend.url, ...QUICK } },
      { shutdown_timeout: "100ms" },
      scratchFolder(),
    ];
    const { run, send } = await start(...settings);
    expect((await send({ name: "a private prompt" })).status).toBe(200);
    await run.stop(signal);
    const data = join(run.folder, "agentcol-data");
    const files = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter(({ name }) => readFileSync(join(data, name)).includes("private prompt"))).toEqual([]);

    status = 200;
    await start(...settings);
    await expect.poll(() => namesAt(backend)).toEqual(["a private prompt"]);
  },
);

test("SIGTERM drains what is waiting for a batch", async () => {
  const backend = await httpBackend();
  const { run, send } = await start({
    otlp_http: { endpoint: backend.url, sending_queue: { batch: { flush_timeout: "1h" } } },
  });
  await send({ name: "waiting" });
  expect([await run.stop(), namesAt(backend)]).toEqual([0, ["waiting"]]);
});

test("a full queue refuses a request for every branch, so its resend duplicates nothing", async () => {
  let status = 401;
  const [healthy, failing] = [await httpBackend(), await httpBackend(() => ({ status }))];
  const exporters = { otlp_http: { endpoint: healthy.url }, "otlp_http/failing": { endpoint: failing.url, ...QUICK } };
  const { send } = await start(exporters, { storage: { max_size_mib: 1 } });
  const attributes = { filler: "x".repeat(600_000) };
  await send({ name: "first", attributes });
  const refused = await send({ name: "second", attributes });
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([503, true]);

  status = 200;
  await expect.poll(async () => (await send({ name: "second", attributes })).status).toBe(200);
  await expect
    .poll(() => [namesAt(healthy), namesAt(failing)])
    .toEqual([
      ["first", "second"],
      ["first", "second"],
    ]);
});

test("a request that a gRPC backend calls too large is halved, and one span too large alone spares its neighbours", async () => {
  const backend = await grpcBackend(undefined, { "grpc.max_receive_message_length": 50_000 });
  const { send } = await start({
    otlp_grpc: { endpoint: backend.endpoint, tls: { insecure: true }, compression: "none" },
  });
  await send(
    ...[20_000, 20_000, 90_000, 20_000].map((size, index) => ({
      name: `s${index}`,
      attributes: { filler: "x".repeat(size) },
    })),
  );
  await expect.poll(() => namesAt(backend)).toEqual(["s0", "s1", "s3"]);
});
