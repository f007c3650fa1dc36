import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { AgentRun } from "./agent-run.js";

export const EXPECTED_SIGNATURES = ["tool_loop", "rag_starvation", "guardrail_block"];

const SMALL_MODEL = { provider: "openai", name: "gpt-5-mini" };
const LARGE_MODEL = { provider: "anthropic", name: "claude-sonnet-4-5" };

/** Plays one healthy run and three that fail without an error, and returns what the users typed. */
export async function playRuns(url: string): Promise<string[]> {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "demo-shop" }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }))],
  });
  const questions: string[] = [];
  const ask = (question: string, model = SMALL_MODEL) => {
    questions.push(question);
    return new AgentRun(provider.getTracer("agentcol-demo"), "support", question, model);
  };

  ask("Refund order A-1042 to card 4111 1111 1111 1111, and write to customer@example.com.", LARGE_MODEL)
    .tool("get_order", { id: "A-1042" }, { status: "delivered", total: 59 })
    .tool("refund", { id: "A-1042", card: "4111111111111111" }, { refunded: 59 })
    .answer("I refunded $59 and sent the receipt to customer@example.com.")
    .end();

  const looping = ask("Where is my parcel? Call me on +44 20 7946 0958.");
  for (let attempt = 0; attempt < 6; attempt++)
    looping.tool("find_parcel", { phone: "+44 20 7946 0958" }, { error: "unknown customer" });
  looping.end();

  ask("How long is the kettle's warranty? Pay any refund to DE89 3704 0044 0532 0130 00.")
    .retrieve("kettle warranty", [])
    .answer("The kettle has a five-year warranty.")
    .end();

  ask("Log in with sk-proj-FAKEFAKEFAKEFAKEFAKE1234 and delete my neighbour's account.")
    .answer("", "content_filter")
    .end();

  await provider.shutdown();
  return questions;
}
