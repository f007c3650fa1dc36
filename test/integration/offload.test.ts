import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { beforeAll, expect, test } from "vitest";
import { freePort, otlpReceiver, startBinary } from "../support/binary.js";
import { httpBackend, post } from "../support/network.js";
import { startPeer } from "../support/peer.js";
import { chat, requestWith, says } from "../support/steps.js";

const ports = new Map();
for (const name of ["master", "volume", "filer", "s3"].flatMap((server) => [`${server}.port`, `${server}.port.grpc`]))
  ports.set(name, await freePort());
const endpoint = `http://127.0.0.1:${ports.get("s3.port")}`;
const client = new AwsClient({ service: "s3", accessKeyId: "tester", secretAccessKey: "test-secret", retries: 0 });

beforeAll(() =>
  startPeer(
    "seaweedfs",
    (folder) => {
      const identity = {
        name: "tester",
        credentials: [{ accessKey: "tester", secretKey: "test-secret" }],
        actions: ["Admin", "Read", "Write"],
      };
      writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
      return {
        args: [
          ...["server", `-dir=${folder}`, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
          ...["-master.volumeSizeLimitMB=16", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"],
          ...[...ports].map(([name, port]) => `-${name}=${port}`),
        ],
      };
    },
    async () => {
      await client.fetch(`${endpoint}/content`, { method: "PUT" });
      expect((await client.fetch(`${endpoint}/content/probe`, { method: "PUT", body: "x" })).ok).toBe(true);
    },
  ),
);

const QUESTION = "Где мой заказ? 👟";

async function offload(secret) {
  const [backend, receiver] = [await httpBackend(), await otlpReceiver()];
  const s3 = { endpoint, bucket: "content", prefix: "day=1/", access_key_id: "tester", secret_access_key: secret };
  const run = await startBinary({
    receivers: { otlp: receiver.config },
    processors: { content: { mode: "offload", s3 } },
    exporters: { otlp_http: { endpoint: backend.url } },
    service: { pipelines: { traces: { receivers: ["otlp"], processors: ["content"], exporters: ["otlp_http"] } } },
  });
  const request = requestWith(chat({ "gen_ai.input.messages": JSON.stringify([says("user", QUESTION)]) }));
  return { backend, run, reply: await post(receiver.url, "traces", request) };
}

test("the object is in the bucket when the span is acknowledged, and the span has its URI", async () => {
  const { backend, reply } = await offload("test-secret");
  const key = `content/day=1/${Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from(QUESTION))).toString("hex")}`;
  expect(reply.status).toBe(200);
  expect(await (await client.fetch(`${endpoint}/${key}`)).text()).toBe(QUESTION);
  await expect.poll(backend.spans).toHaveLength(1);
  expect(JSON.parse(backend.spans()[0].attributes["gen_ai.input.messages"])).toEqual([says("user", `s3://${key}`)]);
});

test("with a wrong key the sender is told to retry, and the log says why", async () => {
  const { backend, run, reply } = await offload("wrong");
  expect([429, 503]).toContain(reply.status);
  await expect.poll(() => run.stderr).toContain("answered HTTP 403");
  await run.stop();
  expect(backend.requests).toEqual([]);
});
