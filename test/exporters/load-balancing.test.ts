import dns from "node:dns/promises";
import { syncBuiltinESMExports } from "node:module";
import { loadPlan } from "agentcol/collector";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { chooser } from "#src/exporters/load_balancing/rendezvous.js";
import { otlpReceiver, scratchFolder, startBinary } from "../support/binary.js";
import { grpcBackend, post } from "../support/network.js";
import { logsRequest, newTraceId, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";

const UNAVAILABLE = { code: 14 };
const protocol = {
  otlp: { tls: { insecure: true }, retry_on_failure: { initial_interval: "10ms", max_interval: "50ms" } },
};
const fixed = (backends) => ({ static: { hostnames: backends.map(({ endpoint }) => endpoint) } });
const newTraceIds = (length) => Array.from({ length }, newTraceId).sort();
const spansOfTraces = (ids) => tracesRequest(ids.map((traceId) => ({ traceId })));
const idsAt = (...backends) => backends.flatMap((backend) => backend.spans().map(({ traceId }) => traceId)).sort();

function startBalancer(keys) {
  const pipeline = { receivers: ["in"], exporters: ["load_balancing"] };
  return startPipeline(
    {},
    {
      config: { exporters: { load_balancing: { protocol, ...keys } } },
      service: { shutdown_timeout: "10ms", pipelines: { traces: pipeline, logs: pipeline } },
    },
  );
}

test("the spans and log records of a trace meet at one backend, whichever request they came in", async () => {
  const backends = [await grpcBackend(), await grpcBackend(), await grpcBackend()];
  const { send, collector } = await startBalancer({ resolver: fixed(backends) });
  const ids = newTraceIds(120);
  await send(spansOfTraces(ids));
  await send(spansOfTraces([...ids].reverse()));
  await send(logsRequest(ids.map((traceId) => ({ traceId }))), "logs");
  await collector.flush();

  expect(idsAt(...backends)).toEqual([...ids, ...ids].sort());
  for (const backend of backends) {
    const logged = backend.logRecords().map(({ traceId }) => traceId);
    expect(logged.length).toBeGreaterThan(0);
    expect(idsAt(backend)).toEqual([...logged, ...logged].sort());
  }
});

test.each([
  [{ routing_key: "service" }, (group) => [{}, { resource: { "service.name": group } }]],
  [{ routing_key: "attributes", routing_attributes: ["session.id"] }, (group) => [{ "session.id": group }, {}]],
])("%o keeps its groups together", async (keys, shape) => {
  const backends = [await grpcBackend(), await grpcBackend()];
  const { send, collector } = await startBalancer({ resolver: fixed(backends), ...keys });
  for (let group = 0; group < 40; group++) {
    const [attributes, options] = shape(`group ${group}`);
    await send(tracesRequest(Array(5).fill({ name: `group ${group}`, attributes }), options));
  }
  await collector.flush();
  const groups = backends.map((backend) => new Set(backend.spans().map(({ name }) => name)).size);
  expect([groups[0] + groups[1], groups.includes(0), idsAt(...backends).length]).toEqual([40, false, 200]);
});

test("when one backend fails, the other goes on and only the failed share is resent", async () => {
  let answer = UNAVAILABLE;
  const [healthy, failing] = [await grpcBackend(), await grpcBackend(() => answer)];
  const { send, collector } = await startBalancer({ resolver: fixed([healthy, failing]) });
  const ids = newTraceIds(100);
  await send(spansOfTraces(ids));
  await expect.poll(() => failing.attempts.length > 2 && healthy.requests.length > 0).toBe(true);
  answer = undefined;
  await collector.flush();
  expect([idsAt(healthy, failing), healthy.attempts.length]).toEqual([ids, 1]);
});

test("shares are even, and a third backend takes about a third of the traces and moves no others", () => {
  const names = ["10.0.0.1:4317", "10.0.0.2:4317", "10.0.0.3:4317"];
  const [two, three] = [chooser(names.slice(0, 2)), chooser([...names].reverse())];
  const ids = Array.from({ length: 30_000 }, (_, index) => index.toString(16).padStart(32, "0"));
  for (const name of names) expect(ids.filter((id) => three(id) === name).length / ids.length).toBeCloseTo(1 / 3, 1);
  expect(new Set(ids.filter((id) => two(id) !== three(id)).map(three))).toEqual(new Set([names[2]]));
});

test("what was stored for a backend that has left the config goes to the others after a kill", async () => {
  const [staying, leaving] = [await grpcBackend(), await grpcBackend(() => UNAVAILABLE)];
  const folder = scratchFolder();
  const receiver = await otlpReceiver();
  const start = (backends) =>
    startBinary(
      {
        receivers: { otlp: receiver.config },
        exporters: { loadbalancing: { protocol, resolver: fixed(backends) } },
        service: { pipelines: { traces: { receivers: ["otlp"], exporters: ["loadbalancing"] } } },
      },
      { folder },
    );
  const run = await start([staying, leaving]);
  const ids = newTraceIds(100);
  expect((await post(receiver.url, "traces", spansOfTraces(ids))).status).toBe(200);
  await run.stop("SIGKILL");
  await start([staying]);
  await expect.poll(() => [...new Set(idsAt(staying))]).toEqual(ids);
});

test("data waits for the first DNS answer, outlasts a failed lookup, and leaves with its backend", async () => {
  const backend = await grpcBackend();
  const [address, port] = backend.endpoint.split(":");
  let addresses = [];
  const lookup = vi.spyOn(dns, "lookup").mockImplementation(async (name) => {
    const found = name === "replicas.test" ? addresses : [name];
    if (found.length === 0) throw new Error("ENOTFOUND");
    return found.map((each) => ({ address: each, family: 4 }));
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    lookup.mockRestore();
    syncBuiltinESMExports();
  });
  const { send, clock, metrics } = await startBalancer({ resolver: { dns: { hostname: "replicas.test", port } } });
  const ids = newTraceIds(100);
  await send(spansOfTraces(ids));

  // Nothing listens on the second address.
  addresses = [address, "127.0.0.2"];
  await clock.advance(5000);
  await expect.poll(() => idsAt(backend).length).toBeGreaterThan(0);
  addresses = [];
  await clock.advance(5000);
  expect(await metrics()).toContain('otelcol_loadbalancer_num_backends{exporter="load_balancing"} 2');
  expect(idsAt(backend).length).toBeLessThan(ids.length);

  addresses = [address];
  await clock.advance(5000);
  await expect.poll(() => idsAt(backend)).toEqual(ids);
});

test.each([
  [{ resolver: {} }, /set one of "static" and "dns"/],
  [{ resolver: { k8s: { service: "replicas" } } }, /headless service/],
  [{ resolver: { static: { hostnames: ["localhost"] } }, routing_key: "attributes" }, /go together/],
])("%j is refused", async (load_balancing, message) => {
  const yaml = stringify({
    receivers: { otlp: { protocols: { http: null } } },
    exporters: { load_balancing },
    service: { pipelines: { traces: { receivers: ["otlp"], exporters: ["load_balancing"] } } },
  });
  await expect(loadPlan({ yaml })).rejects.toThrow(message);
});
