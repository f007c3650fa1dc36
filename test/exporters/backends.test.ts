import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { otlpReceiver, startBinary } from "../support/binary.js";
import { grpcBackend, httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { chat, requestWith, says, translated } from "../support/steps.js";

const attributes = chat({
  "gen_ai.input.messages": JSON.stringify([says("user", "Hello")]),
  "gen_ai.usage.cache_read.input_tokens": 8,
});
const call = translated(requestWith(attributes), "traceloop");
const GEN_AI = {
  "gen_ai.operation.name": "chat",
  "gen_ai.usage.input_tokens": 1000,
  "gen_ai.usage.cost": expect.any(Number),
};
const KEYS = {
  LANGFUSE_PUBLIC_KEY: "pk",
  LANGFUSE_SECRET_KEY: "sk",
  LANGSMITH_API_KEY: "k",
  DD_API_KEY: "k",
  HONEYCOMB_API_KEY: "k",
  TRACELOOP_API_KEY: "k",
};

test.each([
  [
    "phoenix",
    "",
    { "x-project-name": "default" },
    { "llm.token_count.prompt": 1000, "input.value": "Hello", "llm.cost.total": expect.any(Number) },
  ],
  ["langfuse", "/api/public/otel", { authorization: "Basic cGs6c2s=", "x-langfuse-ingestion-version": "4" }, GEN_AI],
  [
    "langsmith",
    "/otel",
    { "x-api-key": "k", "langsmith-project": "default" },
    { ...GEN_AI, "gen_ai.system": "openai" },
  ],
  [
    "datadog",
    "",
    { "dd-api-key": "k", "dd-otlp-source": "llmobs" },
    { ...GEN_AI, "llm.token_count.prompt_details.cache_read": 8 },
  ],
  ["honeycomb", "", { "x-honeycomb-team": "k" }, GEN_AI],
  ["tempo", "", {}, GEN_AI],
  ["jaeger", "", {}, GEN_AI],
  ["traceloop", "", { authorization: "Bearer k" }, { "gen_ai.prompt.0.content": "Hello" }],
])("the %s recipe sends its vocabulary to its path with its headers", async (name, path, headers, expected) => {
  const [backend, receiver] = [await httpBackend(), await otlpReceiver()];
  const recipe = parse(readFileSync(join(import.meta.dirname, `../../pipelines/${name}.yaml`), "utf8"));
  const env = { ...KEYS, [`${name.toUpperCase()}_ENDPOINT`]: backend.url };
  await startBinary({ ...recipe, receivers: { otlp: receiver.config } }, { env });
  await post(receiver.url, "traces", call);
  await expect.poll(() => backend.requests).toMatchObject([{ path: `${path}/v1/traces`, headers }]);
  expect(backend.spans()[0].attributes).toMatchObject(expected);
});

const exportingTo = (exporters, processors = {}, signal = "traces") =>
  startPipeline(processors, {
    config: { exporters },
    service: { pipelines: { [signal]: { receivers: ["in"], exporters: Object.keys(exporters) } } },
  });

test("each destination gets its own vocabulary and content", async () => {
  const [phoenix, langfuse, plain] = [await grpcBackend(), await httpBackend(), await httpBackend()];
  const { send, collector } = await exportingTo(
    {
      otlp_grpc: { backend: "phoenix", endpoint: phoenix.endpoint, api_key: "k", tls: { insecure: true } },
      "otlp_http/langfuse": {
        backend: "langfuse",
        endpoint: `${langfuse.url}/api/public/otel/`,
        processors: ["content/drop"],
      },
      otlp_http: { endpoint: plain.url },
    },
    { "content/drop": { mode: "drop" } },
  );
  await send(call);
  await collector.flush();
  expect(phoenix.requests[0].headers.authorization).toBe("Bearer k");
  expect(phoenix.spans()[0].attributes["llm.input_messages.0.message.content"]).toBe("Hello");
  expect(langfuse.requests[0].path).toBe("/api/public/otel/v1/traces");
  expect(JSON.parse(langfuse.spans()[0].attributes["gen_ai.input.messages"])).toEqual([says("user", "__REDACTED__")]);
  expect(plain.bodies("traces")).toEqual([call]);
});

test("Langfuse gets requests within its limit, and no key that hides the messages", async () => {
  const backend = await httpBackend();
  const { send, collector } = await exportingTo({ otlp_http: { backend: "langfuse", endpoint: backend.url } });
  const span = { attributes: { ...attributes, "gen_ai.prompt.name": "p", padding: "x".repeat(1_000_000) } };
  await send(tracesRequest(Array(6).fill(span)));
  await collector.flush();
  expect(Math.max(...backend.bodies("traces").map(({ length }) => length))).toBeLessThan(5_000_000);
  expect(backend.spans().map((sent) => Object.keys(sent.attributes).filter((key) => key.includes("prompt")))).toEqual(
    Array(6).fill(["langfuse.observation.prompt.name"]),
  );
});

const endpoint = "http://127.0.0.1:9";

test.each([
  [{ otlp_grpc: { backend: "langfuse", endpoint: "127.0.0.1:9" } }, "traces", "takes no gRPC"],
  [{ otlp_http: { backend: "phoenix", endpoint, encoding: "json" } }, "traces", 'takes only "proto"'],
  [{ otlp_http: { backend: "langfuse", endpoint, api_key: "pk" } }, "traces", "a colon"],
  [{ otlp_http: { endpoint, api_key: "k" } }, "traces", 'needs "backend"'],
  [{ otlp_http: { backend: "phoenix", endpoint } }, "logs", "phoenix takes no logs"],
])("%j is refused for %s", async (exporters, signal, message) => {
  await expect(exportingTo(exporters, {}, signal)).rejects.toThrow(message);
});
