import { defineDialect } from "../dialect.js";
import { isRecord } from "../json.js";
import { toAmount } from "../source.js";
import type { Usage } from "../step.js";
import { providerUsage } from "../usage.js";
import { activities } from "../values.js";
import { fieldIn, payloadReaders, requestParameters } from "./common.js";

const TYPES = activities({
  generation: "llm",
  embedding: "embedding",
  agent: "agent",
  tool: "tool",
  chain: "workflow",
  span: "task",
  retriever: "retriever",
  guardrail: "guardrail",
  evaluator: "evaluator",
});

export const langfuse = defineDialect({
  name: "langfuse",
  marks: /^langfuse\.observation\.(type|input|output|model\.name)$/,
  owns: /^langfuse\./,
  read: {
    ...payloadReaders("langfuse.observation.input", "langfuse.observation.output"),
    activity: (source) => source.first(["langfuse.observation.type"], (type) => TYPES.get(type as string)),
    agentName: (source) => (source.peek("langfuse.observation.type") === "agent" ? source.span?.name : undefined),
    parameters: (source) => source.json("langfuse.observation.model.parameters", requestParameters),
    usage(source) {
      source.partial = true;
      return source.json("langfuse.observation.usage_details", toUsage);
    },
    cost(source) {
      const part = (name: string) => toAmount(fieldIn(source, "langfuse.observation.cost_details", name));
      const input = part("input");
      return part("total") ?? (input === undefined ? undefined : input + (part("output") ?? 0));
    },
  },
});

/** Either a provider's usage object, or Langfuse's buckets, which do not overlap. */
function toUsage(details: unknown): Usage | undefined {
  if (!isRecord(details) || !("input" in details || "output" in details)) return providerUsage(details);
  const sum = (pattern: RegExp) => {
    const counts = Object.entries(details).flatMap(([name, count]) =>
      pattern.test(name) ? (toAmount(count) ?? []) : [],
    );
    return counts.length > 0 ? counts.reduce((total, count) => total + count) : undefined;
  };
  return {
    input: sum(/input|^cache/),
    output: sum(/output|^reasoning/),
    cacheRead: sum(/cached|cache_read/),
    cacheWrite: sum(/cache_(creation|write)/),
    reasoning: sum(/reasoning/),
  };
}
