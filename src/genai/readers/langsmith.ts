import { defineDialect } from "../dialect.js";
import { asText } from "../json.js";
import { providerUsage } from "../usage.js";
import { activities } from "../values.js";
import { fieldIn, payloadReaders, readProvider } from "./common.js";

const RUN_TYPES = activities({
  llm: "llm",
  embedding: "embedding",
  tool: "tool",
  chain: "workflow",
  retriever: "retriever",
  prompt: "task",
  parser: "task",
});

export const langSmith = defineDialect({
  name: "langsmith",
  marks: /^langsmith\.span\.kind$/,
  owns: /^langsmith\./,
  read: {
    ...payloadReaders("gen_ai.prompt", "gen_ai.completion"),
    activity: (source) =>
      source.first(["langsmith.span.kind"], (type) => RUN_TYPES.get(asText(type)?.toLowerCase() ?? "")),
    provider: readProvider,
    usage: (source) =>
      source.has("langsmith.span.kind")
        ? providerUsage(
            source.peekJson("langsmith.metadata.usage_metadata") ??
              fieldIn(source, "gen_ai.completion", "usage_metadata"),
          )
        : undefined,
  },
});
