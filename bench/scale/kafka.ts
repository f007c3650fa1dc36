/** Into Kafka and out of it, by each collector's CPU time, beside the Go Collector. Both keep their queues in memory. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startBroker } from "../../test/peers/kafka/broker.js";
import type { Case } from "../case.js";
import { connectClient } from "../client.js";
import { configFor, type Side } from "../configs.js";
import { Load } from "../load/index.js";
import { AGENTCOL, CollectorProcess } from "../process.js";
import { Sink, sparePort } from "../sink.js";
import { median, readOptions, sendUntil, whole } from "./rig.js";

const { pattern, runs, seconds, repeats } = readOptions("kafka");
const DELIVERY_DEADLINE = 120_000;
const IDLE_SECONDS = 5;

const CASES = (["gen_ai", "small"] as const).flatMap((load) =>
  ["none", "zstd"].map((compression) => ({ name: `${load}/${compression}`, load, compression })),
);

const go = execFileSync("test/peers/otelcol/build.sh", { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const COMMANDS = { agentcol: AGENTCOL, go: ["env", "GOGC=400", go.trim()] };

type Config = { receivers: object; exporters: Record<string, { sending_queue?: object }>; service: object };

/** The two halves of a forwarder, with Kafka between them. Go batches what it reads, since a record is one trace. */
function configsFor(side: Side, test: Case & { compression: string }, brokers: string[], port: number, sink: number) {
  const topic = `${side}-${test.name.replace("/", "-")}`;
  const half = (perRequest: number) =>
    configFor(side, { ...test, storage: "memory", perRequest }, port, [sink]) as Config;
  const route = (config: Config, receiver: string, exporter: string) => ({
    ...config.service,
    pipelines: { traces: { receivers: [receiver], exporters: [exporter] } },
  });
  const [front, back] = [half(500), half(1)];
  const [[exporter, { sending_queue }]] = Object.entries(front.exporters) as [[string, { sending_queue?: object }]];
  const producer = { compression: test.compression, required_acks: -1 };
  const writing = { brokers, traces: { topic }, partition_traces_by_id: true, producer, sending_queue };
  const reading = { brokers, traces: { topics: [topic] }, group_id: topic, initial_offset: "earliest" };
  return {
    producer: { ...front, exporters: { kafka: writing }, service: route(front, "otlp", "kafka") },
    consumer: { ...back, receivers: { kafka: reading }, service: route(back, "kafka", exporter) },
  };
}

async function measure(side: Side, test: (typeof CASES)[number], load: Load, brokers: string[]) {
  const [sink, port] = [new Sink(test), await sparePort()];
  const configs = configsFor(side, test, brokers, port, await sink.listen());
  const client = connectClient(test, port);
  const producer = await CollectorProcess.start(COMMANDS[side], configs.producer);
  let consumer: CollectorProcess | undefined;
  async function phase(cpuSeconds: number) {
    sink.reset();
    const [producerBefore, consumerBefore = 0] = [producer.cpuSeconds, consumer?.cpuSeconds];
    const spans = await sendUntil(client, load, 4, () => producer.cpuSeconds - producerBefore > cpuSeconds);
    // By now the topic exists.
    consumer ??= await CollectorProcess.start(COMMANDS[side], configs.consumer);
    for (const deadline = Date.now() + DELIVERY_DEADLINE; sink.count !== spans; await sleep(20))
      if (Date.now() > deadline) throw new Error(`${side} ${test.name}: ${sink.count} of ${spans} spans arrived`);
    return {
      into: spans / (producer.cpuSeconds - producerBefore),
      out: spans / (consumer.cpuSeconds - consumerBefore),
    };
  }
  try {
    await phase(seconds / 2);
    const phases = [];
    while (phases.length < repeats) phases.push(await phase(seconds / 2));
    const used = () => producer.cpuSeconds + (consumer?.cpuSeconds ?? 0);
    const before = used();
    await sleep(IDLE_SECONDS * 1000);
    const idle = (100 * (used() - before)) / IDLE_SECONDS;
    return { into: median(phases.map(({ into }) => into)), out: median(phases.map(({ out }) => out)), idle };
  } finally {
    await client.close();
    await Promise.all([producer.remove(), consumer?.remove()]);
    sink.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "agentcol-bench-"));
const ports = { PLAINTEXT: await sparePort() };
const broker = await startBroker({ folder, ports, controllerPort: await sparePort(), javaOptions: ["-Xmx1g"] });
try {
  console.log("| Case | agentcol | Go Collector | Ratio |\n|---|--:|--:|--:|");
  for (const test of CASES.filter(({ name }) => pattern.test(name))) {
    const [load, brokers] = [new Load(test.load, runs, 500), [`127.0.0.1:${ports.PLAINTEXT}`]];
    const [ours, theirs] = [await measure("agentcol", test, load, brokers), await measure("go", test, load, brokers)];
    for (const [way, label] of [
      ["into", "into Kafka"],
      ["out", "out of Kafka"],
    ] as const) {
      const ratio = (ours[way] / theirs[way]).toFixed(2);
      console.log(
        `| ${test.name} ${label}, spans a CPU-second | ${whole(ours[way])} | ${whole(theirs[way])} | ${ratio} |`,
      );
    }
    console.log(`| ${test.name} both idle, % of a core | ${ours.idle.toFixed(1)} | ${theirs.idle.toFixed(1)} | |`);
  }
} finally {
  await broker.stop();
  rmSync(folder, { recursive: true, force: true });
}
