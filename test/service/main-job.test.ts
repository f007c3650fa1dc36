import { OTLPTraceExporter as GrpcExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtoExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { AgentRun } from "#src/cli/demo/agent-run.js";
import { otlpReceiver, startBinary } from "../support/binary.js";
import { grpcBackend, httpBackend } from "../support/network.js";

const MODEL = { provider: "openai", name: "gpt-5-mini" };

test.each([
  ["gRPC", ({ grpc }) => new GrpcExporter({ url: `http://${grpc}` })],
  ["HTTP and protobuf", ({ url }) => new ProtoExporter({ url: `${url}/v1/traces`, compression: "gzip" })],
  ["HTTP and JSON", ({ url }) => new JsonExporter({ url: `${url}/v1/traces` })],
])(
  "over %s, a loop alerts while it runs and reaches both backends whole, and a healthy run is sampled out",
  async (_, exporterFor) => {
    const [receiver, first, second, webhook] = await Promise.all([
      otlpReceiver(),
      httpBackend(),
      grpcBackend(),
      httpBackend(),
    ]);
    const collector = await startBinary({
      receivers: { otlp: receiver.config },
      processors: {
        redact: null,
        detect: { notify: ["webhook"] },
        tail_sampling: { decision_wait: "200ms", policies: [{ name: "failures", type: "signature" }] },
        "translate/openinference": { to: "openinference" },
        "translate/gen_ai": { to: "gen_ai" },
      },
      exporters: {
        otlp_http: { endpoint: first.url, processors: ["translate/openinference"] },
        otlp: { endpoint: second.endpoint, tls: { insecure: true }, processors: ["translate/gen_ai"] },
        webhook: { endpoint: `${webhook.url}/alerts` },
      },
      service: {
        pipelines: {
          traces: {
            receivers: ["otlp"],
            processors: ["redact", "detect", "tail_sampling"],
            exporters: ["otlp_http", "otlp"],
          },
        },
      },
    });
    const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporterFor(receiver))] });
    const tracer = provider.getTracer("test");

    const healthy = new AgentRun(tracer, "support", "List my orders.", MODEL);
    for (let page = 0; page < 25; page++) healthy.tool("list_orders", { page }, { orders: [`A-${page}`] });
    healthy.answer("You have 25 orders.").end();
    const looping = new AgentRun(tracer, "support", "I am ann@example.com, card 4111 1111 1111 1111.", MODEL);
    for (let call = 0; call < 8; call++) looping.tool("find_customer", { mail: "ann@example.com" }, { found: false });
    await provider.forceFlush();

    await expect.poll(() => webhook.json()).toMatchObject([{ signature: "tool_loop", trace_id: looping.traceId }]);
    looping.end();
    await provider.shutdown();
    await expect.poll(() => [first.spans().length, second.spans().length]).toEqual([17, 17]);
    expect(await collector.stop()).toBe(0);

    for (const backend of [first, second]) {
      const spans = backend.spans();
      expect(spans.map(({ traceId }) => traceId)).toEqual(Array(17).fill(looping.traceId));
      expect(spans.find((span) => span.parentSpanId === "").attributes["agentcol.signatures"]).toContain("tool_loop");
      const everything = JSON.stringify(spans);
      expect(everything).not.toMatch(/ann@example|4111 1111/);
      expect(new Set(everything.match(/<EMAIL_ADDRESS:[\da-f]{12}>/g)).size).toBe(1);
    }
    const toolOf = (backend) => backend.spans().find(({ name }) => name.startsWith("execute_tool")).attributes;
    expect(toolOf(first)).toMatchObject({ "openinference.span.kind": "TOOL", "tool.name": "find_customer" });
    expect(toolOf(first)).not.toHaveProperty(["gen_ai.tool.name"]);
    expect(toolOf(second)).toMatchObject({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "find_customer",
    });
    expect(webhook.requests).toHaveLength(1);
    expect(collector.stderr + JSON.stringify(webhook.json())).not.toMatch(/ann@example/);
  },
);
