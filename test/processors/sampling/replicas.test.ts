import { systemClock } from "agentcol";
import { expect, test } from "vitest";
import tailSampling from "#processors/tail_sampling/index.js";
import { LocalState } from "#src/store/shared/local-state.js";
import { ERROR, errors, MINUTE, newTrace, noProbes, policyOf, SECOND, startSampler } from "../../support/sampling.js";

/** Two samplers on one shared state. The Redis behind it has its own tests. */
async function startReplicas(policies, clustered = true) {
  const values = new Map();
  const holders = new LocalState(systemClock);
  const shared = {
    clustered,
    degraded: false,
    calls: 0,
    get: async (key) => (++shared.calls && shared.degraded ? undefined : values.get(key)),
    sample: (...args) => ++shared.calls && holders.sample(...args),
    set: async (key, value) => void (++shared.calls && values.set(key, value)),
  };
  const create = (config, context) => tailSampling.create(config, { ...context, shared });
  const options = { type: "replica", components: [{ ...tailSampling, type: "replica", create }] };
  return [await startSampler({ policies }, options), await startSampler({ policies }, options), shared];
}

test("a keep by the replica with the root soon releases the first half", async () => {
  const [first, second] = await startReplicas([errors]);
  const trace = newTrace();
  await first.sendSpans([trace.child(), newTrace().child({ name: "other" })]);
  await second.sendSpans([trace.root({ status: ERROR })]);
  await first.wait(2 * SECOND);
  expect((await first.spans()).map((span) => [span.name, policyOf(span)])).toEqual([["child", "errors"]]);
});

test.each([[[errors]], [[errors, noProbes]]])("a failure in the first half keeps the second: %#", async (policies) => {
  const [first, second] = await startReplicas(policies);
  const trace = newTrace();
  await first.sendSpans([trace.child({ status: ERROR })]);
  await first.wait(SECOND);
  await second.sendSpans([trace.root(), { name: "other" }]);
  await second.wait(MINUTE);
  expect(await second.names()).toEqual(["root"]);
});

test("the half with the root is kept while the replica with the other half is away", async () => {
  const [away, second] = await startReplicas([errors]);
  const trace = newTrace();
  await away.sendSpans([trace.child()]);
  await second.sendSpans([trace.root(), { name: "whole and healthy" }]);
  await second.wait(MINUTE);
  await away.wait(2 * SECOND);
  expect([...(await second.spans()), ...(await away.spans())].map((span) => [span.name, policyOf(span)])).toEqual([
    ["root", "agentcol.split"],
    ["child", "agentcol.split"],
  ]);
});

test("while replicas cannot be asked, doubtful traces are kept and vetoed ones are not", async () => {
  const [sampler, , shared] = await startReplicas([errors, noProbes]);
  shared.degraded = true;
  await sampler.sendSpans([{ name: "doubtful" }, { attributes: { "url.path": "/healthz" } }]);
  await sampler.wait(MINUTE);
  shared.degraded = false;
  await sampler.sendSpans([{ name: "healthy" }]);
  await sampler.wait(MINUTE);
  expect((await sampler.spans()).map((span) => [span.name, policyOf(span)])).toEqual([
    ["doubtful", "agentcol.doubtful"],
  ]);
});

test("a lone collector never touches the shared state", async () => {
  const [sampler, , shared] = await startReplicas([errors], false);
  await sampler.sendSpans([{ name: "failed", status: ERROR }, {}, newTrace().child()]);
  await sampler.wait(11 * MINUTE);
  expect([await sampler.names(), shared.calls]).toEqual([["failed"], 0]);
});
