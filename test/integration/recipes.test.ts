import { expect, onTestFinished, test } from "vitest";
import { httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";
import { startRedis } from "../support/peers.js";
import { agentRun, startRecipe } from "../support/recipes.js";

/** Each starts its collectors, and returns the one that applications send to. The Kafka tiers run in `fleet.test.ts`. */
const TOPOLOGIES = {
  sidecar: (env) => startRecipe("sidecar", env),
  gateway: (env) => startRecipe("gateway", env),
  async "balancer and replica"(env) {
    const redis = await startRedis();
    onTestFinished(redis.stop);
    const replica = await startRecipe("replica", { ...env, REDIS_URL: redis.url });
    const [REPLICAS_HOSTNAME, REPLICAS_PORT] = replica.grpc.split(":");
    return startRecipe("balancer", { REPLICAS_HOSTNAME, REPLICAS_PORT });
  },
};

test.each(Object.keys(TOPOLOGIES))("%s delivers a looping run whole and redacted", async (name) => {
  const [backend, alerts] = [await httpBackend(), await httpBackend()];
  const { url } = await TOPOLOGIES[name]({ BACKEND_ENDPOINT: backend.url, ALERT_ENDPOINT: alerts.url });
  const { parts, spans, traceId } = agentRun(true);
  for (const part of parts) expect((await post(url, "traces", tracesRequest(part))).status).toBe(200);
  await expect.poll(() => backend.spans()).toHaveLength(spans.length);
  expect(Buffer.concat(backend.bodies("traces")).includes("jane.roe")).toBe(false);
  await expect
    .poll(() => alerts.json())
    .toMatchObject(name === "sidecar" ? [] : [{ signature: "tool_loop", trace_id: traceId }]);
});
