import { setTimeout as sleep } from "node:timers/promises";
import { systemClock } from "agentcol";
import { Redis } from "ioredis";
import { pino } from "pino";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clusterConfig } from "#src/store/shared/config.js";
import { RedisState } from "#src/store/shared/redis-state.js";
import { freePort, scratchFolder } from "../support/binary.js";
import { authority } from "../support/certificates.js";
import { startRedis } from "../support/peers.js";
import { sharedStateCases } from "../support/shared-state-cases.js";

const HOUR = 3_600_000;
const PASSWORD = "p@ss/word";

async function open(config, lines = []) {
  const log = pino({}, { write: (line) => lines.push(line) });
  const state = await RedisState.open(clusterConfig.parse({ timeout: "10s", ...config }), systemClock, log);
  onTestFinished(() => state.close());
  return state;
}

const reachable = (...states) => expect.poll(() => states.some((state) => state.degraded)).toBe(false);

async function pair(config) {
  const [one, other] = [await open(config), await open(config)];
  await reachable(one, other);
  return { one, other, pass: sleep };
}

async function command(port, ...words) {
  const client = new Redis(port, "127.0.0.1", { enableReadyCheck: false });
  return client.call(...words).finally(() => client.disconnect());
}

async function forThisTest(starting) {
  const redis = await starting;
  onTestFinished(redis.stop);
  return redis;
}

async function startSentinel(master) {
  return startRedis(() => [`sentinel monitor traces 127.0.0.1 ${master.port} 1`], ["--sentinel"]);
}

const DEPLOYMENTS = {
  async "one server with a password"() {
    const redis = await startRedis(() => [`requirepass ${PASSWORD}`]);
    return {
      servers: [redis],
      config: { redis: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${redis.port}/2` },
    };
  },
  async Sentinel() {
    const master = await startRedis();
    const sentinel = await startSentinel(master);
    return { servers: [master, sentinel], config: { mode: "sentinel", master_name: "traces", redis: [sentinel.url] } };
  },
  async Cluster() {
    const buses = [await freePort(), await freePort()];
    const servers = await Promise.all(
      buses.map((bus) => startRedis(() => ["cluster-enabled yes", `cluster-port ${bus}`])),
    );
    const [low, high] = servers.map(({ port }) => port);
    await command(low, "cluster", "addslotsrange", 0, 8191);
    await command(high, "cluster", "addslotsrange", 8192, 16383);
    await command(low, "cluster", "meet", "127.0.0.1", high, buses[1]);
    for (const port of [low, high])
      while (!(await command(port, "cluster", "info")).includes("cluster_state:ok")) await sleep(100);
    return { servers, config: { mode: "cluster", redis: servers.map(({ url }) => url) } };
  },
};

describe.each(Object.keys(DEPLOYMENTS))("%s", (name) => {
  let deployment;
  beforeAll(async () => {
    deployment = await DEPLOYMENTS[name]();
    return () => Promise.all(deployment.servers.map((server) => server.stop()));
  });
  sharedStateCases(() => pair(deployment.config));
});

test("TLS checks the server's certificate", async () => {
  const { ca_file, issue } = authority(scratchFolder());
  const { cert_file, key_file } = issue("redis");
  const tls = (port) => ["port 0", `tls-port ${port}`, `tls-cert-file ${cert_file}`, `tls-key-file ${key_file}`];
  const { port } = await forThisTest(startRedis((own) => [...tls(own), "tls-auth-clients no"]));
  const redis = `rediss://127.0.0.1:${port}`;
  const { one, other } = await pair({ redis, tls: { ca_file } });
  await one.set("key", "value", HOUR);
  expect(await other.get("key")).toBe("value");
  expect((await open({ redis })).degraded).toBe(true);
});

test("a wrong password is reported without being logged", async () => {
  const { url } = await forThisTest(startRedis(() => [`requirepass ${PASSWORD}`]));
  const lines = [];
  expect((await open({ redis: url, password: "not-the-one" }, lines)).degraded).toBe(true);
  expect(lines.join()).toContain("WRONGPASS");
  expect(lines.join()).not.toContain("not-the-one");
});

test("local state answers through an outage, and Redis then gets what it missed", async () => {
  const { url, server, port } = await forThisTest(startRedis());
  const { one, other } = await pair({ redis: url });
  await one.set("before", "keep", HOUR);
  await server.stop();

  await one.set("during", "keep", HOUR);
  expect(one.degraded).toBe(true);
  expect(await one.get("before")).toBe("keep");
  expect(await one.claim("group", "first", HOUR)).toBe("first");
  expect(await one.tally("session", "a", [7], HOUR)).toEqual([7]);
  expect(await one.tally("session", "a", [3], HOUR)).toEqual([7]);
  expect(await other.tally("session", "b", [2], HOUR)).toEqual([2]);

  await server.start();
  await reachable(one, other);
  expect(await one.get("before")).toBe("keep");
  expect(await other.get("during")).toBe("keep");
  expect(await other.claim("group", "second", HOUR)).toBe("first");
  expect(await other.tally("session", "b", [2], HOUR)).toEqual([9]);
  expect(await command(port, "info", "keyspace")).toMatch(/keys=(\d+),expires=\1,/);
});

test("a Redis that hangs, or is full, counts as down", async () => {
  const { url, server, port } = await forThisTest(startRedis());
  const { one } = await pair({ redis: url, timeout: "300ms" });
  server.signal("SIGSTOP");
  expect(await one.claim("key", "mine", HOUR)).toBe("mine");
  expect(one.degraded).toBe(true);
  server.signal("SIGCONT");
  await reachable(one);
  await command(port, "config", "set", "maxmemory", 1);
  await expect.poll(() => one.degraded).toBe(true);
});

test("Sentinel's failover is followed", async () => {
  const master = await forThisTest(startRedis(() => ["repl-diskless-sync-delay 0"]));
  const replica = await forThisTest(startRedis(() => [`replicaof 127.0.0.1 ${master.port}`]));
  await expect.poll(() => command(replica.port, "info", "replication")).toContain("master_link_status:up");
  const sentinel = await forThisTest(startSentinel(master));
  const { one } = await pair({ mode: "sentinel", master_name: "traces", redis: sentinel.url });
  await expect.poll(() => command(sentinel.port, "sentinel", "failover", "traces").catch(String)).toBe("OK");
  await expect.poll(() => command(replica.port, "info", "replication")).toContain("role:master");
  await master.server.stop();
  await one.set("after", "keep", HOUR);
  await expect.poll(() => command(replica.port, "get", "agentcol:after"), { timeout: 60_000 }).toBe("keep");
});
