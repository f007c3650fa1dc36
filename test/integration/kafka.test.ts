import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { USER } from "../peers/kafka/broker.js";
import { freePort, runBinary, startBinary } from "../support/binary.js";
import { authority } from "../support/certificates.js";
import { startConsumer, startProducer } from "../support/kafka-configs.js";
import { httpBackend, post } from "../support/network.js";
import { buildOtelcol, startOtelcol } from "../support/otelcol.js";
import { decode, encode, logsRequest, newSpanId, newTraceId, tracesRequest } from "../support/otlp.js";
import { startKafka } from "../support/peers.js";

let kafka;
let brokers;
let ca_file;

beforeAll(async () => {
  function properties(folder) {
    const ca = authority(folder);
    ca_file = ca.ca_file;
    const { cert_file, key_file } = ca.issue("broker");
    const pem = (file) => readFileSync(file, "utf8").replaceAll("\n", " ");
    return {
      "ssl.keystore.type": "PEM",
      "ssl.keystore.key": pem(key_file),
      "ssl.keystore.certificate.chain": pem(cert_file),
    };
  }
  kafka = await startKafka({ protocols: ["SASL_PLAINTEXT", "SASL_SSL"], properties });
  brokers = [kafka.address()];
  return kafka.stop;
});

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const idsOf = (spans) => spans.map(({ spanId }) => spanId).sort();
const someSpans = (count, span = {}) => Array.from({ length: count }, () => ({ spanId: newSpanId(), ...span }));
const recordsOf = (spans) => spans.map((span) => ({ value: tracesRequest([span]) }));
const noise = (bytes) => ({ attributes: { noise: randomBytes(bytes / 2).toString("hex") } });
const arrive = (backend, spans) => expect.poll(() => idsOf(backend.spans()), { timeout: 30_000 }).toEqual(idsOf(spans));
const writing = (topic, keys = {}) => ({ brokers, traces: { topic }, ...keys });
const reading = (topic, keys = {}) => ({ brokers, traces: { topics: [topic] }, group_id: topic, ...keys });

async function telemetry() {
  const port = await freePort();
  const readers = [{ pull: { exporter: { prometheus: { host: "127.0.0.1", port } } } }];
  const total = async (name) => {
    const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).split("\n");
    return sum(lines.filter((line) => line.startsWith(`${name}{`)).map((line) => Number(line.split(" ").at(-1))));
  };
  return { telemetry: { metrics: { readers } }, total };
}

describe("beside the Go Collector", () => {
  const go = { start: startOtelcol };
  beforeAll(() => buildOtelcol());

  test.each([
    ["none", "otlp_json", "sarama_compat"],
    ["gzip", "otlp_proto", "murmur2"],
    ["snappy", "otlp_proto", "sarama_compat"],
    ["lz4", "otlp_proto", "sarama_compat"],
    ["zstd", "otlp_proto", "sarama_compat"],
  ])("each reads the other's %s %s, and %s picks the same partitions", async (compression, encoding, hasher) => {
    const topics = [await kafka.createTopic({ numPartitions: 7 }), await kafka.createTopic({ numPartitions: 7 })];
    const write = (topic) => ({
      brokers,
      traces: { topic, encoding },
      producer: { compression },
      partition_traces_by_id: true,
      record_partitioner: { sticky_key: { hasher } },
    });
    const read = (topic) => reading(topic, { initial_offset: "earliest", traces: { topics: [topic], encoding } });
    const producers = await Promise.all([startProducer(write(topics[0])), startProducer(write(topics[1]), go)]);
    const consumers = await Promise.all([startConsumer(read(topics[0]), go), startConsumer(read(topics[1]))]);
    // Each step adds a different number of traces, so equal sizes after each mean equal choices.
    const spans = [];
    for (const count of [1, 2, 200]) {
      const step = someSpans(count, { attributes: { text: "Привет, world. ".repeat(200) } });
      const request = tracesRequest(step);
      spans.push(...step);
      await Promise.all(producers.map(({ send }) => send(request)));
      for (const { backend } of consumers) await arrive(backend, spans);
      expect(await kafka.sizes(topics[0])).toEqual(await kafka.sizes(topics[1]));
    }
    const [theirs, ours] = consumers.map(({ backend }) =>
      backend.spans().sort((a, b) => (a.spanId < b.spanId ? -1 : 1)),
    );
    const essentials = ({ traceId, attributes, resource }) => ({ traceId, attributes, resource });
    expect(ours.map(essentials)).toEqual(theirs.map(essentials));
  });

  test.each([
    ["we lead", [{}, go]],
    ["it leads", [go, {}]],
  ])("both share one consumer group when %s", async (_, kinds) => {
    const topic = await kafka.createTopic();
    const backends = [];
    const owners = async () =>
      (await kafka.group(topic)).members.filter((member) => member.memberAssignment.includes(topic));
    for (const kind of kinds) {
      backends.push((await startConsumer(reading(topic, { initial_offset: "earliest" }), kind)).backend);
      await expect.poll(owners).toHaveLength(backends.length);
    }
    const spans = someSpans(60);
    await kafka.produce(topic, recordsOf(spans));
    await arrive({ spans: () => backends.flatMap((backend) => backend.spans()) }, spans);
    expect(backends.map((backend) => backend.spans().length)).toEqual([30, 30]);
  });
});

test("all three signals pass on the default topics, which are created after the receiver starts", async () => {
  const signals = ["traces", "logs", "metrics"];
  const header_extraction = { extract_headers: true, headers: ["tier"] };
  const { backend } = await startConsumer({ brokers, header_extraction }, { signals });
  const { send } = await startProducer({ brokers, record_headers: [{ name: "tier", value: "edge" }] }, { signals });
  const traceId = newTraceId();
  const metric = { name: "tokens", gauge: { dataPoints: [{ asInt: 7 }] } };
  await send(tracesRequest([{ traceId }, { traceId }]));
  await send(logsRequest([{ traceId, body: "hello" }]), "logs");
  await send(encode("metrics", { resourceMetrics: [{ scopeMetrics: [{ metrics: [metric] }] }] }), "metrics");
  await expect.poll(() => signals.map((signal) => backend.bodies(signal).length)).toEqual([1, 1, 1]);
  expect(backend.spans()).toMatchObject([{ traceId, resource: { "kafka.header.tier": "edge" } }, { traceId }]);
  expect(decode("metrics", backend.bodies("metrics")[0]).resourceMetrics[0].scopeMetrics[0].metrics[0].name).toBe(
    "tokens",
  );
  expect(await kafka.sizes("otlp_logs")).toEqual(await kafka.sizes("otlp_spans"));
});

test("an attribute picks the topic, and a pattern reads all but the excluded", async () => {
  const { send } = await startProducer({ brokers, topic_from_attribute: "team" });
  const spans = someSpans(3);
  for (const [index, team] of ["team-a", "team-b", "team-test"].entries())
    await send(tracesRequest([spans[index]], { resource: { team } }));
  await expect.poll(() => kafka.sizes("team-test").then(sum, String)).toBe(1);
  const traces = { topics: ["^team-.*"], exclude_topics: ["-test$"] };
  await arrive((await startConsumer({ brokers, group_id: "teams", traces })).backend, spans.slice(0, 2));
});

test.each([
  ["SASL_SSL", "SCRAM-SHA-256"],
  ["SASL_SSL", "PLAIN"],
])("%s with %s", async (protocol, mechanism) => {
  const topic = await kafka.createTopic();
  const tls = protocol === "SASL_SSL" ? { ca_file } : undefined;
  const keys = { brokers: [kafka.address(protocol)], tls, auth: { sasl: { mechanism, ...USER } } };
  const [{ send }, { backend }] = await Promise.all([
    startProducer(writing(topic, keys)),
    startConsumer(reading(topic, keys)),
  ]);
  const spans = someSpans(5);
  await send(tracesRequest(spans));
  await arrive(backend, spans);
});

test("the Collector's config for a Kafka tier runs with only its ports changed", async () => {
  const [backend, port] = [await httpBackend(), await freePort()];
  const yaml = readFileSync(join(import.meta.dirname, "../fixtures/configs/kafka-tier.yaml"), "utf8")
    .replaceAll("127.0.0.1:9092", kafka.address("SASL_PLAINTEXT"))
    .replace("127.0.0.1:4318", `127.0.0.1:${port}`)
    .replace("http://127.0.0.1:14318", backend.url);
  await startBinary(yaml, { env: { KAFKA_USER: USER.username, KAFKA_PASSWORD: USER.password } });
  const spans = someSpans(20);
  expect((await post(`http://127.0.0.1:${port}`, "traces", tracesRequest(spans))).status).toBe(200);
  await arrive(backend, spans);
});

test("a wrong password and an unknown authority are named in the log, and the password is not", async () => {
  const auth = { sasl: { mechanism: "SCRAM-SHA-512", ...USER, password: "not-the-one" } };
  const wrong = await startConsumer({ brokers: [kafka.address("SASL_PLAINTEXT")], auth });
  const untrusted = await startConsumer({ brokers: [kafka.address("SASL_SSL")], auth, tls: {} });
  await expect.poll(() => wrong.run.stderr).toMatch(/authentication failed/i);
  await expect.poll(() => untrusted.run.stderr).toContain("certificate");
  expect(wrong.run.stderr).not.toContain("not-the-one");
});

test("an undecodable record is counted, set aside and committed past, with no rebalance", async () => {
  const topic = await kafka.createTopic({ numPartitions: 1 });
  const spans = someSpans(2);
  const [first, last] = recordsOf(spans);
  await kafka.produce(topic, [first, { value: "a private prompt, not OTLP" }, { value: null }, last]);
  const { total, ...service } = await telemetry();
  const { run, backend } = await startConsumer(reading(topic), { service });
  await arrive(backend, spans);
  await expect.poll(() => kafka.committed(topic, topic)).toBe(4);
  expect(await total("otelcol_kafka_receiver_unmarshal_failed_spans")).toBe(1);
  expect(run.stderr.match(/shared out/g)).toHaveLength(1);
  expect(await run.stop()).toBe(0);
  expect(run.stderr).not.toContain("private prompt");
  expect((await runBinary(["queue", "ls", "--config", "config.yaml"], { folder: run.folder })).stdout).toContain(
    "receivers/kafka",
  );
});

test("with the store in memory, nothing is committed before it is delivered, so a kill loses nothing", async () => {
  const topic = await kafka.createTopic();
  const spans = someSpans(30);
  await kafka.produce(topic, recordsOf(spans));
  const { total, ...measured } = await telemetry();
  const service = { storage: { type: "memory" }, ...measured };
  const down = await httpBackend(() => ({ status: 503 }));
  const { run } = await startConsumer(reading(topic), { service, backend: down });
  await expect.poll(() => down.attempts.length).toBeGreaterThan(30);
  expect(await total("otelcol_kafka_receiver_offset_lag")).toBe(30);
  await run.stop();
  expect(await kafka.committed(topic, topic)).toBe(0);
  await arrive((await startConsumer(reading(topic), { service })).backend, spans);
  await expect.poll(() => kafka.committed(topic, topic)).toBe(30);
});

test("under pressure it pauses beyond the session's timeout, stays in the group, and loses nothing", async () => {
  const topic = await kafka.createTopic({ numPartitions: 2 });
  const spans = someSpans(120, noise(200_000));
  const { send } = await startProducer(writing(topic));
  for (let start = 0; start < spans.length; start += 10) await send(tracesRequest(spans.slice(start, start + 10)));
  let status = 503;
  const backend = await httpBackend(() => ({ status }));
  const { total, ...measured } = await telemetry();
  const service = { storage: { max_size_mib: 16 }, ...measured };
  const { run } = await startConsumer(reading(topic, { session_timeout: "4s" }), { service, backend });
  await expect.poll(() => total("otelcol_receiver_refused_spans")).toBeGreaterThan(0);
  const pausedAt = Date.now();
  await expect.poll(() => backend.attempts.at(-1).time - pausedAt).toBeGreaterThan(5000);
  expect(await total("otelcol_kafka_receiver_offset_lag")).toBeGreaterThan(0);
  expect(await kafka.committed(topic, topic)).toBeLessThan(spans.length);
  status = 200;
  await expect.poll(() => total("otelcol_exporter_sent_spans")).toBe(spans.length);
  await arrive(backend, spans);
  expect(run.stderr.match(/shared out/g)).toHaveLength(1);
});

test("members that come and go in good order repeat nothing", async () => {
  const topic = await kafka.createTopic();
  const { send } = await startProducer(writing(topic));
  const backend = await httpBackend();
  const spans = [];
  let sending = true;
  const traffic = (async () => {
    while (sending) {
      spans.push(...someSpans(5));
      await send(tracesRequest(spans.slice(-5)));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  const first = await startConsumer(reading(topic), { backend });
  await expect.poll(() => first.run.stderr).toContain(`${topic}:`);
  const second = await startConsumer(reading(topic), { backend });
  await expect.poll(() => second.run.stderr).toContain(`${topic}:`);
  expect(await first.run.stop()).toBe(0);
  sending = false;
  await traffic;
  await arrive(backend, spans);
});

test("`latest` skips what is there, and an offset that retention has passed reads on from the oldest", async () => {
  const topic = await kafka.createTopic({ numPartitions: 1 });
  await kafka.produce(topic, recordsOf(someSpans(3)));
  const keys = reading(topic, { initial_offset: "latest" });
  const { run, backend } = await startConsumer(keys);
  await expect.poll(() => kafka.committed(topic, topic)).toBe(3);
  await run.stop();
  const spans = someSpans(4);
  await kafka.produce(topic, recordsOf(spans));
  await kafka.admin(async (admin) => {
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: "5" }] });
  });
  await startConsumer(keys, { backend });
  await arrive(backend, spans.slice(2));
});

test.each([
  ["our own", { max_message_bytes: 100_000 }],
  ["the topic's", {}],
])("a trace over %s limit is split, and only a span too large alone is set aside", async (_, producer) => {
  const topic = await kafka.createTopic({ configEntries: [{ name: "max.message.bytes", value: "100000" }] });
  const { total, ...service } = await telemetry();
  const { send } = await startProducer(writing(topic, { producer }), { service });
  const traceId = newTraceId();
  const fitting = [...someSpans(20, { traceId, ...noise(30_000) }), ...someSpans(20)];
  await send(tracesRequest(fitting.toSpliced(7, 0, { traceId, ...noise(300_000) })));
  await expect.poll(() => total("otelcol_exporter_send_failed_spans")).toBe(1);
  await expect.poll(() => total("otelcol_exporter_sent_spans")).toBe(fitting.length);
  await arrive((await startConsumer(reading(topic, { group_id: randomUUID() }))).backend, fitting);
});
