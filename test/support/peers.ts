/** Real Kafka and Redis on loopback, for the integration tests. Each `start` returns what its `stop` ends. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Kafka, logLevel, Partitioners } from "kafkajs";
import { startBroker } from "../peers/kafka/broker.js";
import { install, Server } from "../peers/server.js";
import { freePort } from "./binary.js";

function withFolder() {
  const folder = mkdtempSync(join(tmpdir(), "agentcol-peer-"));
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

/** The clients are kafkajs's own producer and admin, whose record and offset code the product does not use. */
export async function startKafka({ protocols = [], properties = (_folder) => ({}), brokers = 1 } = {}) {
  const { folder, remove } = withFolder();
  const ports = {};
  for (const name of ["PLAINTEXT", ...protocols]) ports[name] = await freePort();
  const common = { folder, controllerPort: await freePort(), properties: properties(folder) };
  const starting = [startBroker({ ...common, ports })];
  for (let id = 2; id <= brokers; id++)
    starting.push(startBroker({ ...common, id, ports: { PLAINTEXT: await freePort() } }));
  const servers = await Promise.all(starting);
  const address = (protocol = "PLAINTEXT") => `127.0.0.1:${ports[protocol]}`;
  const client = new Kafka({ brokers: [address()], logLevel: logLevel.NOTHING, connectionTimeout: 20_000 });
  const using = async (made, work) => {
    await made.connect();
    return work(made).finally(() => made.disconnect());
  };
  const admin = (work) => using(client.admin(), work);
  let topics = 0;
  const ends = (topic) => admin((own) => own.fetchTopicOffsets(topic));
  return {
    servers,
    address,
    admin,
    async createTopic({ topic = `topic-${topics++}`, numPartitions = 6, ...rest } = {}) {
      await admin((own) => own.createTopics({ topics: [{ topic, numPartitions, ...rest }], waitForLeaders: false }));
      await retrying(() => ends(topic));
      return topic;
    },
    produce: (topic, messages, options = {}) =>
      using(client.producer({ createPartitioner: Partitioners.DefaultPartitioner }), (own) =>
        own.send({ topic, messages, ...options }),
      ),
    /** The number of records in each partition. */
    sizes: async (topic) =>
      (await ends(topic)).sort((a, b) => a.partition - b.partition).map(({ high }) => Number(high)),
    /** The sum of a group's committed offsets. */
    async committed(groupId, topic) {
      const [{ partitions }] = await admin((own) => own.fetchOffsets({ groupId, topics: [topic] }));
      return partitions.reduce((sum, { offset }) => sum + Math.max(0, Number(offset)), 0);
    },
    group: async (groupId) => (await admin((own) => own.describeGroups([groupId]))).groups[0],
    async stop() {
      await Promise.all(servers.map((server) => server.stop()));
      remove();
    },
  };
}

async function retrying(attempt, left = 100) {
  return attempt().catch(async (error) => {
    if (left === 0) throw error;
    await new Promise((resolve) => setTimeout(resolve, 100));
    return retrying(attempt, left - 1);
  });
}

/** `lines(port)` gives further lines of redis.conf. Nothing is saved, so it comes back empty from a restart. */
export async function startRedis(lines = (_port) => [], args = []) {
  const { folder, remove } = withFolder();
  const port = await freePort();
  const file = join(folder, "redis.conf");
  writeFileSync(file, ["bind 127.0.0.1", `port ${port}`, `dir ${folder}`, 'save ""', ...lines(port)].join("\n"));
  const server = new Server([await install("redis"), file, ...args], /Ready to accept|Sentinel ID/);
  await server.start();
  return { server, port, url: `redis://127.0.0.1:${port}`, stop: () => server.stop().then(remove) };
}
