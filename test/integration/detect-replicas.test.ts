import { expect, onTestFinished, test } from "vitest";
import { startBackends, startDetecting } from "../detect/breaker.js";
import { Run } from "../detect/run.js";
import { startRedis } from "../support/peers.js";

async function startReplicas(detect, webhook = {}) {
  const [redis, backends] = await Promise.all([startRedis(), startBackends()]);
  onTestFinished(redis.stop);
  const service = { secret: "a secret that both replicas are given", cluster: { redis: redis.url, timeout: "10s" } };
  const start = (folder = undefined) => startDetecting(backends, detect, { folder, service, webhook });
  const [one, other] = await Promise.all([start(), start()]);
  return { one, other, start, hook: backends.hook };
}

const SESSION = { "gen_ai.conversation.id": "s1" };
const calls = (count) => new Run(SESSION).times(count, (run) => run.chat("Hi."));
const loop = (common = {}) => new Run(common).times(5, (run) => run.tool("get", {}, "x"));

test("two replicas spend one session's budget, and alert once", async () => {
  const { one, other, start, hook } = await startReplicas({ budgets: { session: { max_iterations: 10 } } });
  const [first, second, third] = [calls(5), calls(4), calls(2)];
  await one.send(first.request);
  await other.send(first.request);
  expect(await other.ask({ session_id: "s1" })).toBe("continue");
  await other.send(second.request);
  await expect.poll(() => one.ask({ session_id: "s1" })).toBe("wrap_up");

  await one.stop("SIGKILL");
  const restarted = await start(one.folder);
  await restarted.send(third.request);
  for (const subject of [{ session_id: "s1" }, { trace_id: second.traceId }, { trace_id: third.traceId }])
    await expect.poll(() => other.ask(subject)).toBe("stop");
  expect(await other.ask({ session_id: "s2" })).toBe("continue");
  await expect.poll(hook.json).toHaveLength(1);
  await other.send(calls(1).request);
  await Promise.all([restarted.stop(), other.stop()]);
  expect(hook.json()).toMatchObject([{ trace_id: third.traceId, evidence: { level: "session", used: 11 } }]);
});

test("a loop seen by one replica stops the agent that asks the other", async () => {
  const { one, other } = await startReplicas({});
  const run = loop(SESSION);
  await one.send(run.request);
  await expect.poll(() => other.ask({ trace_id: run.traceId })).toBe("stop");
  await expect.poll(() => other.ask({ session_id: "s1" })).toBe("stop");
  expect(await other.ask({ trace_id: new Run().traceId })).toBe("continue");
});

test("a storm over two replicas is one first alert and one count", async () => {
  const { one, other, hook } = await startReplicas({ settle: "0s" }, { cooldown: "15s" });
  await one.send(loop().request);
  await expect.poll(hook.json).toHaveLength(1);
  await Promise.all([one, one, other, other, other].map((replica) => replica.send(loop().request)));
  await expect.poll(hook.json, { timeout: 60_000 }).toHaveLength(2);
  await Promise.all([one.stop(), other.stop()]);
  expect(hook.json().map(({ count }) => count)).toEqual([1, 5]);
});
