import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { install, Server } from "../server.js";

export const USER = { username: "gateway", password: "loopback-only" };

export interface BrokerOptions {
  readonly folder: string;
  /** By security protocol, such as `PLAINTEXT` or `SASL_SSL`. The first is also the one between brokers. */
  readonly ports: Readonly<Record<string, number>>;
  /** The controller's. A broker with another id than 1 joins the cluster of the one that listens there. */
  readonly controllerPort: number;
  readonly id?: number;
  readonly properties?: Readonly<Record<string, string | number | boolean>>;
  readonly javaOptions?: readonly string[];
}

const QUICK_START = ["-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"];
const login = (module: string, options = "") => `org.apache.kafka.common.security.${module} required ${options};`;

/** Starts Apache Kafka in KRaft mode on loopback. */
export async function startBroker(options: BrokerOptions): Promise<Server> {
  const { folder, ports, controllerPort, id = 1, javaOptions = QUICK_START } = options;
  const listeners = Object.entries(ports).map(([name, port]) => `${name}://127.0.0.1:${port}`);
  const sasl = Object.keys(ports)
    .filter((name) => name.startsWith("SASL"))
    .flatMap((name) =>
      Object.entries({
        plain: login("plain.PlainLoginModule", `user_${USER.username}="${USER.password}"`),
        "scram-sha-256": login("scram.ScramLoginModule"),
        "scram-sha-512": login("scram.ScramLoginModule"),
      }).map(([mechanism, jaas]) => [`listener.name.${name.toLowerCase()}.${mechanism}.sasl.jaas.config`, jaas]),
    );
  const properties = {
    "node.id": id,
    "process.roles": id === 1 ? "broker,controller" : "broker",
    "controller.quorum.voters": `1@127.0.0.1:${controllerPort}`,
    "controller.listener.names": "CONTROLLER",
    listeners: [...listeners, ...(id === 1 ? [`CONTROLLER://127.0.0.1:${controllerPort}`] : [])].join(),
    "advertised.listeners": listeners.join(),
    "listener.security.protocol.map": ["CONTROLLER:PLAINTEXT", ...Object.keys(ports).map((name) => `${name}:${name}`)],
    "inter.broker.listener.name": Object.keys(ports)[0],
    "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    ...Object.fromEntries(sasl),
    "log.dirs": join(folder, `kafka-${id}`),
    "num.partitions": 6,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.enable": false,
    ...options.properties,
  };
  const file = join(folder, `kafka-${id}.properties`);
  writeFileSync(
    file,
    Object.entries(properties)
      .map(([key, value]) => `${key}=${value}\n`)
      .join(""),
  );
  const classes = ["-cp", join(await install("kafka"), "*")];
  const users = ["SCRAM-SHA-256", "SCRAM-SHA-512"].flatMap((mechanism) => [
    "--add-scram",
    `${mechanism}=[name=${USER.username},password=${USER.password}]`,
  ]);
  const format = ["kafka.tools.StorageTool", "format", "--cluster-id", "YWdlbnRjb2wtdGVzdHMtMQ", "--config", file];
  await promisify(execFile)("java", [...QUICK_START, ...classes, ...format, ...users]);
  const server = new Server(["java", ...javaOptions, ...classes, "kafka.Kafka", file], /Kafka Server started/);
  await server.start();
  return server;
}
