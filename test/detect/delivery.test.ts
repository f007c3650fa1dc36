import { randomBytes } from "node:crypto";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { BudgetExhausted, checkVerdict } from "agentcol/client";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { AgentRun } from "#src/cli/demo/agent-run.js";
import { freePort, otlpReceiver, startBinary } from "../support/binary.js";
import { httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { Run } from "./run.js";

const loop = () => new Run().times(5, (run) => run.tool("get", {}, "x"));

test("a looping agent on the SDK gets a signed alert and is stopped; a restart keeps verdicts and budgets", async () => {
  const [receiver, hook, port] = await Promise.all([otlpReceiver(), httpBackend(), freePort()]);
  const [secret, endpoint] = [`whsec_${randomBytes(32).toString("base64")}`, `http://127.0.0.1:${port}`];
  const config = {
    receivers: { otlp: receiver.config },
    processors: { detect: { notify: ["webhook"], budgets: { session: { max_iterations: 10 } } } },
    exporters: { webhook: { endpoint: hook.url, secret }, debug: null },
    extensions: { verdict: { endpoint: `127.0.0.1:${port}` } },
    service: {
      extensions: ["verdict"],
      pipelines: { traces: { receivers: ["otlp"], processors: ["detect"], exporters: ["debug"] } },
    },
  };
  const first = await startBinary(config);
  const exporter = new OTLPTraceExporter({ url: `${receiver.url}/v1/traces` });
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  const agent = new AgentRun(provider.getTracer("test"), "support", "Where is it?", {
    provider: "openai",
    name: "gpt-5-mini",
  });
  const ask = (subject) => checkVerdict({ endpoint, timeout: 20_000, ...subject });
  const traceparent = `00-${agent.traceId}-00f067aa0ba902b7-01`;
  const work = async () => {
    for (;;) {
      await ask({ traceparent });
      agent.tool("find_parcel", { id: 7 }, { found: false });
      await provider.forceFlush();
    }
  };
  await expect(work()).rejects.toMatchObject({ name: "BudgetExhausted", signature: "tool_loop" });
  await expect.poll(() => hook.requests).toHaveLength(1);
  const [{ body, headers }] = hook.requests;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ signature: "tool_loop", trace_id: agent.traceId });

  const spend = (calls) =>
    post(
      receiver.url,
      "traces",
      new Run({ "gen_ai.conversation.id": "s1" }).times(calls, (run) => run.chat("Hi.")).request,
    );
  await spend(8);
  expect(await ask({ sessionId: "s1" })).toMatchObject({ verdict: "continue" });
  await spend(1);
  expect(await ask({ sessionId: "s1" })).toMatchObject({ verdict: "wrap_up" });
  await first.stop("SIGKILL");
  expect(await ask({ traceparent })).toMatchObject({ verdict: "continue" });

  await startBinary(config, { folder: first.folder });
  await expect(ask({ traceparent })).rejects.toThrow(BudgetExhausted);
  await spend(2);
  await expect(ask({ sessionId: "s1" })).rejects.toMatchObject({ signature: "budget_exceeded" });
  for (const invalid of [traceparent.toUpperCase(), `ff${traceparent.slice(2)}`, `${traceparent}-00`]) {
    expect((await fetch(`${endpoint}/v1/verdict`, { headers: { traceparent: invalid } })).status).toBe(400);
  }
  await expect(ask({ traceparent: `01${traceparent.slice(2)}-00` })).rejects.toThrow(BudgetExhausted);
});

test("a loop is raised within two seconds of its deciding span, with no root", async () => {
  const pipeline = await startPipeline({ detect: { notify: ["out/alerts"] } });
  await pipeline.send(loop().request);
  await pipeline.wait(1100, 11);
  expect(await pipeline.alerts()).toMatchObject([{ signature: "tool_loop" }]);
});

test("a storm reaches people as its first alert and a count, and text stays text", async () => {
  const [slack, pagerduty] = await Promise.all([httpBackend(), httpBackend()]);
  const exporters = {
    out: null,
    slack: { endpoint: slack.url },
    pagerduty: { endpoint: pagerduty.url, routing_key: "key" },
  };
  const detect = { notify: ["slack", "pagerduty"], trace_url: "https://traces.example/{trace_id}" };
  const pipeline = await startPipeline({ detect }, { config: { exporters } });
  for (const size of [1, 10, 10]) {
    const spans = Array.from({ length: size }, loop).flatMap((run) => run.spans);
    await pipeline.send(tracesRequest(spans, { resource: { "service.name": "<!channel>" } }));
    await pipeline.wait(2000);
    await pipeline.collector.flush();
  }
  expect(slack.requests).toHaveLength(1);
  await pipeline.wait(300_000);
  await pipeline.collector.flush();
  expect(slack.json().map(({ blocks }) => blocks[0].text.text)).toEqual([
    "tool_loop in &lt;!channel&gt;",
    "tool_loop in &lt;!channel&gt; (20 alerts)",
  ]);
  const [opening, count] = pagerduty.json();
  expect(opening).toMatchObject({
    routing_key: "key",
    links: [{ href: expect.stringMatching(/example\/[\da-f]{32}$/) }],
  });
  expect(count).toMatchObject({
    dedup_key: opening.dedup_key,
    payload: { severity: "error", custom_details: { count: 20 } },
  });
});

test("a queue warning is sent as an alert", async () => {
  const pipeline = await startPipeline({ detect: { notify: ["out/alerts"] } });
  pipeline.collector.events.emit("queueFilling", "out", 0.8);
  await expect.poll(pipeline.alerts).toMatchObject([{ signature: "queue_filling", evidence: { exporter: "out" } }]);
});
