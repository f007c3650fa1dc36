import { once } from "node:events";
import { createServer } from "node:net";
import { loadPlan } from "agentcol/collector";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { freePort } from "../support/binary.js";
import { startConsumer, startProducer } from "../support/kafka-configs.js";
import { tracesRequest } from "../support/otlp.js";

async function silentBroker() {
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  return server.address().port;
}

test.each([
  ["refuses connections", freePort],
  ["never answers", silentBroker],
])("both sides start, take data and exit while the broker %s", async (_, port) => {
  const brokers = [`127.0.0.1:${await port()}`];
  const service = { shutdown_timeout: "200ms" };
  const [producer, consumer] = await Promise.all([startProducer({ brokers }, { service }), startConsumer({ brokers })]);
  await producer.send(tracesRequest([{}]));
  expect(await Promise.all([producer.run.stop(), consumer.run.stop()])).toEqual([0, 0]);
  expect(producer.run.stderr).toContain("not delivered");
});

const plan = (receiver, exporter = {}) =>
  loadPlan({
    yaml: stringify(
      {
        receivers: { kafka: receiver },
        exporters: { kafka: exporter },
        service: { pipelines: { traces: { receivers: ["kafka"], exporters: ["kafka"] } } },
      },
      { aliasDuplicateObjects: false },
    ),
  });

test("the Collector's older keys are taken", async () => {
  const older = {
    brokers: "127.0.0.1:1, 127.0.0.1:2",
    protocol_version: "2.0.0",
    topic: "spans",
    encoding: "otlp_json",
    auth: { plain_text: { username: "user", password: 1234 }, tls: { insecure: true } },
  };
  const { receivers } = await plan({ ...older, group_rebalance_strategy: "range" }, older);
  expect(receivers.get("kafka").config).toMatchObject({
    brokers: [{ port: 1 }, { port: 2 }],
    initial_offset: "earliest",
  });
});

test.each([
  [{ traces: { topics: ["^("] } }, "regular expression"],
  [{ traces: { encoding: "jaeger_proto" } }, "otlp_proto"],
  [{ auth: { kerberos: { realm: "x" } } }, "SCRAM"],
  [{ heartbeat_interval: "20s" }, "shorter than session_timeout"],
])("%j is refused with its cause", async (receiver, cause) => {
  await expect(plan(receiver)).rejects.toThrow(cause);
});
