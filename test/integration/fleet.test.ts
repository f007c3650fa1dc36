import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { BRISK } from "../support/kafka-configs.js";
import { httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";
import { startKafka, startRedis } from "../support/peers.js";
import { agentRun, startRecipe } from "../support/recipes.js";

const PATIENT = { timeout: 90_000, interval: 200 };

const missing = (spans, backend) => {
  const arrived = new Set(backend.spans().map(({ spanId }) => spanId));
  return spans.filter(({ spanId }) => !arrived.has(spanId)).length;
};

/** Starts a run at each tick and sends the next part of each that is under way, so every upset splits some. */
function startTraffic(url) {
  const runs = [];
  let starting = true;
  const ended = (async () => {
    for (let open = []; starting || open.length > 0; await sleep(400)) {
      const fresh = starting ? [true, true, false].map(agentRun) : [];
      runs.push(...fresh);
      open.push(...fresh.map(({ parts }) => [...parts]));
      const reply = await post(url, "traces", tracesRequest(open.flatMap((parts) => parts.shift())));
      expect(reply.status).toBe(200);
      open = open.filter((parts) => parts.length > 0);
    }
  })();
  function stop() {
    starting = false;
    return ended;
  }
  onTestFinished(() => stop().catch(() => {}));
  return { runs, stop };
}

test("a fleet on Kafka loses nothing while replicas, brokers and Redis come and go", async () => {
  const properties = () => ({ "broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500 });
  const [kafka, redis] = await Promise.all([
    startKafka({ brokers: 2, properties }),
    startRedis(() => ["appendonly yes"]),
  ]);
  onTestFinished(() => Promise.all([kafka.stop(), redis.stop()]));
  await kafka.createTopic({ topic: "otlp_spans", numPartitions: 8, replicationFactor: 2 });
  const [sampled, everything, alerts] = [await httpBackend(), await httpBackend(), await httpBackend()];
  const env = {
    KAFKA_BROKERS: kafka.address(),
    REDIS_URL: redis.url,
    BACKEND_ENDPOINT: sampled.url,
    ALERT_ENDPOINT: alerts.url,
    DECISION_WAIT: "3s",
  };
  function adapt({ receivers, exporters, service }) {
    Object.assign(receivers.kafka, BRISK, { session_timeout: "4s" });
    exporters["otlp_http/everything"] = { endpoint: everything.url };
    service.pipelines["traces/everything"] = { receivers: ["kafka"], exporters: ["otlp_http/everything"] };
  }
  const startReplica = (folder = undefined) => startRecipe("kafka-consumer", env, { adapt, folder });
  const [front, ...replicas] = await Promise.all([
    startRecipe("kafka-producer", env),
    ...[1, 2, 3].map(() => startReplica()),
  ]);
  const traffic = startTraffic(front.url);

  /** Waits until `count` replicas share the topic, and runs that began after that have come through. */
  async function recovered(count) {
    const readers = async () =>
      (await kafka.group("agentcol")).members.map((member) => member.memberAssignment.includes("otlp_spans"));
    await expect.poll(readers, PATIENT).toEqual(Array(count).fill(true));
    const next = traffic.runs.length;
    await expect.poll(() => traffic.runs.length, PATIENT).toBeGreaterThan(next + 9);
    const spans = traffic.runs.slice(next, next + 9).flatMap((run) => run.spans);
    await expect.poll(() => missing(spans, everything), PATIENT).toBe(0);
  }
  const impaired = async () =>
    (await Promise.all(replicas.map(({ health }) => health()))).map((health) => health.impaired.length > 0);

  await recovered(3);
  await replicas[0].run.stop("SIGKILL");
  await recovered(2);
  replicas[0] = await startReplica(replicas[0].run.folder);
  await recovered(3);

  await redis.server.stop("SIGTERM");
  await expect.poll(impaired, PATIENT).toEqual([true, true, true]);
  replicas.push(await startReplica());
  await recovered(4);
  await redis.server.start();
  await expect.poll(impaired, PATIENT).toEqual([false, false, false, false]);

  for (const broker of kafka.servers.toReversed()) {
    await broker.stop("SIGKILL");
    await broker.start();
    await recovered(4);
  }
  await traffic.stop();

  const { runs } = traffic;
  const loops = runs.filter(({ looping }) => looping);
  await expect
    .poll(
      () =>
        missing(
          runs.flatMap(({ spans }) => spans),
          everything,
        ),
      PATIENT,
    )
    .toBe(0);
  await expect
    .poll(
      () =>
        missing(
          loops.flatMap(({ spans }) => spans),
          sampled,
        ),
      PATIENT,
    )
    .toBe(0);
  expect(
    missing(
      runs.flatMap(({ spans }) => spans),
      sampled,
    ),
  ).toBeGreaterThan(0);
  expect(Buffer.concat(everything.bodies("traces")).includes("jane.roe")).toBe(false);

  const raised = alerts.json().filter(({ signature }) => signature === "tool_loop");
  const idsOf = (traceId) => new Set(raised.filter((alert) => alert.trace_id === traceId).map(({ id }) => id));
  expect(raised.length).toBeGreaterThan(0);
  expect(runs.filter(({ traceId, looping }) => idsOf(traceId).size > Number(looping))).toEqual([]);
}, 600_000);
