/** The Vercel AI SDK up to version 6. Version 7 writes the GenAI conventions. */
import { defineDialect } from "../dialect.js";
import { asText, ifAny, isRecord, recordsOf } from "../json.js";
import { requestMessages, toMessages } from "../payloads/messages.js";
import { toToolCall } from "../payloads/parts.js";
import { readToolCall, toToolDefinitions } from "../payloads/tools.js";
import type { Source } from "../source.js";
import { type Part, type StepKind, textOf } from "../step.js";
import { providerUsage, readUsage } from "../usage.js";
import { normalizeFinishReason } from "../values.js";
import { fieldIn, hasValues, readParameters, readProvider } from "./common.js";

/** The span around a call repeats the usage of the `do...` spans within it. */
const KINDS: readonly [RegExp, StepKind][] = [
  [/\.do(Generate|Stream)$/, "llm"],
  [/\.doEmbed$/, "embedding"],
  [/\.doRerank$/, "reranker"],
  [/^ai\.toolCall$/, "tool"],
  [/^ai\.(generate|stream)Text$/, "agent"],
  [/^ai\./, "workflow"],
];

const ANSWER = ["ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object"];

export const vercel = defineDialect({
  name: "vercel",
  marks: /^ai\.(operationId|model\.id|toolCall\.name)$/,
  owns: /^ai\.(prompt|response|result|usage|settings|model|toolCall|telemetry|values?|embeddings?|documents)\b/,
  read: {
    activity(source) {
      const id = source.text("ai.operationId") ?? "";
      const kind = KINDS.find(([pattern]) => pattern.test(id))?.[1];
      // It also tells streaming and structured output, which no kind does.
      source.partial = true;
      return kind && { kind };
    },
    agentName: (source) => (source.kind === "agent" ? asText(source.peek("ai.telemetry.functionId")) : undefined),
    provider: readProvider,
    parameters: readParameters,
    usage(source) {
      const usage = readUsage(source);
      if (!usage || usage.cacheWrite !== undefined) return usage;
      // Version 5 has Anthropic's cache counts only among the provider's own metadata.
      const metadata = fieldIn(source, "ai.response.providerMetadata", "anthropic");
      const raw = isRecord(metadata) ? providerUsage(metadata.usage) : undefined;
      return { ...usage, cacheRead: usage.cacheRead ?? raw?.cacheRead, cacheWrite: raw?.cacheWrite };
    },
    input: (source) => source.json("ai.prompt.messages", toMessages) ?? source.json("ai.prompt", requestMessages),
    output(source) {
      const reasoning = source.text("ai.response.reasoning");
      const text = source.first(ANSWER, asText);
      const calls =
        source.json("ai.response.toolCalls", recordsOf) ?? source.json("ai.result.toolCalls", recordsOf) ?? [];
      const parts: Part[] = calls.map((call) => toToolCall(call, source));
      if (text || (text === "" && parts.length === 0)) parts.unshift({ type: "text", content: text });
      if (reasoning) parts.unshift({ type: "reasoning", content: reasoning });
      return ifAny(parts) && [{ role: "assistant", parts }];
    },
    finishReasons(source) {
      const reason = source.first(["ai.response.finishReason", "ai.finishReason"], asText);
      return reason ? [normalizeFinishReason(reason)] : undefined;
    },
    tool: readToolCall,
    toolDefinitions: (source) => source.json("ai.prompt.tools", toToolDefinitions),
    inputValue: (source) => (hasValues(source) ? question(source) : undefined),
    outputValue: (source) =>
      hasValues(source) ? ANSWER.map((key) => asText(source.peek(key))).find(Boolean) : undefined,
  },
});

function question(source: Source): string | undefined {
  const last = requestMessages(source.peekJson("ai.prompt"), source)?.findLast(({ role }) => role === "user");
  return last && textOf([last]);
}
