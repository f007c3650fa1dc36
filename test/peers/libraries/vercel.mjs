/** The scripted run through the AI SDK. `capture.py` starts the mock, and names it in the environment. */
import { createAnthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { generateText, jsonSchema, stepCountIs } from "ai";

const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new OTLPTraceExporter())] });
provider.register();
const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });
const inputSchema = jsonSchema({ type: "object", properties: { id: { type: "string" } }, required: ["id"] });

for (const model of [openai.chat("gpt-5-mini"), anthropic("claude-sonnet-4-5")]) {
  await generateText({
    model,
    system: "Be brief.",
    prompt: "Where is order A-1?",
    tools: { get_order: { description: "Fetch an order.", inputSchema, execute: () => ({ status: "shipped" }) } },
    stopWhen: stepCountIs(2),
    experimental_telemetry: { isEnabled: true, functionId: "support" },
  });
}
await provider.shutdown();
