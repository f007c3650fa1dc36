/** MLflow Tracing, which writes every value as JSON. */
import { defineDialect } from "../dialect.js";
import { asText, isRecord, unquote } from "../json.js";
import { toToolDefinitions } from "../payloads/tools.js";
import { toAmount } from "../source.js";
import { isModelCall } from "../step.js";
import { providerUsage } from "../usage.js";
import { activities } from "../values.js";
import { fieldIn, payloadReaders, readProvider, readUnquoted } from "./common.js";

const SPAN_TYPES = activities({
  LLM: "llm",
  CHAT_MODEL: "llm",
  EMBEDDING: "embedding",
  AGENT: "agent",
  TOOL: "tool",
  CHAIN: "workflow",
  WORKFLOW: "workflow",
  TASK: "task",
  PARSER: "task",
  RETRIEVER: "retriever",
  RERANKER: "reranker",
  GUARDRAIL: "guardrail",
  EVALUATOR: "evaluator",
  MEMORY: "memory",
});

const [INPUTS, OUTPUTS] = ["mlflow.spanInputs", "mlflow.spanOutputs"];
const payloads = payloadReaders(INPUTS, OUTPUTS);

export const mlflow = defineDialect({
  name: "mlflow",
  marks: /^mlflow\.span(Type|Inputs|Outputs)$/,
  owns: /^mlflow\./,
  read: {
    ...payloads,
    activity: (source) => source.first(["mlflow.spanType"], (type) => SPAN_TYPES.get(unquote(asText(type) ?? ""))),
    agentName: (source) => (source.kind === "agent" ? source.span?.name : undefined),
    provider: readProvider,
    requestModel: (source) =>
      (isModelCall(source) && asText(fieldIn(source, INPUTS, "model"))) || readUnquoted("requestModel")(source),
    usage: (source) =>
      (isModelCall(source) && providerUsage(fieldIn(source, OUTPUTS, "usage"))) ||
      source.json("mlflow.chat.tokenUsage", (usage) =>
        isRecord(usage)
          ? {
              input: toAmount(usage.input_tokens),
              output: toAmount(usage.output_tokens),
              cacheRead: toAmount(usage.cache_read_input_tokens),
              cacheWrite: toAmount(usage.cache_creation_input_tokens),
            }
          : undefined,
      ),
    cost: (source) => toAmount(fieldIn(source, "mlflow.llm.cost", "total_cost")),
    toolDefinitions: (source) =>
      source.json("mlflow.chat.tools", toToolDefinitions) ?? payloads.toolDefinitions?.(source),
  },
});
