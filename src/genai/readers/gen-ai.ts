/** The OpenTelemetry GenAI conventions in all their generations, which OpenLIT and AI SDK 7 also use. */
import { defineDialect } from "../dialect.js";
import { asText, ifKnown, isBlank, isRecord, looksStructured, recordsOf, stringify } from "../json.js";
import { requestMessages, responseFinishReasons, responseMessages, toMessages } from "../payloads/messages.js";
import { blocksIn, toParts } from "../payloads/parts.js";
import { readToolCall, toDocuments, toToolDefinitions, unwrapInput } from "../payloads/tools.js";
import type { Source } from "../source.js";
import { type MemoryOperation, type Message, type Part, textOf } from "../step.js";
import { readUsage } from "../usage.js";
import { normalizeFinishReason, OPERATIONS } from "../values.js";
import { hasValues, messagesIn, readParameters, readProvider } from "./common.js";
import { contentEvents, eventMessages } from "./events.js";

export const genAi = defineDialect({
  name: "gen_ai",
  marks:
    /^gen_ai\.(operation\.name|provider\.name|system|(in|out)put\.messages|(request|response)\.model|tool\.name|usage\.(input|prompt)_tokens)$/,
  owns: /^gen_ai\.(?!(prompt|completion)\.\d)|^user\.id$/,
  writes:
    /^user\.id$|^gen_ai\.(?!(system|user|headers|is_streaming|prompt|completion)$|(prompt|completion)\.\d|usage\.(prompt|completion|total|cache_\w+|reasoning)_tokens$|usage\.cache_write\.)/,
  read: {
    activity(source) {
      const operation = source.text("gen_ai.operation.name");
      if (operation === undefined) return undefined;
      // A word that we do not know may be another dialect's to explain.
      const explained = source.has("traceloop.span.kind") || source.has("openinference.span.kind");
      return OPERATIONS.get(operation) ?? (explained ? undefined : { kind: "other", operation });
    },
    provider: readProvider,
    parameters: readParameters,
    usage: readUsage,
    cost: (source) => source.amount("cost"),
    input(source) {
      const messages = readMessages(source, "input");
      const parts = source.hidden || source.excerpt === "latest" ? undefined : readInstructions(source);
      const [first] = messages ?? [];
      const repeated = first?.role === "system" && parts && stringify(first.parts) === stringify(parts);
      return parts && !repeated ? [{ role: "system", parts }, ...(messages ?? [])] : messages;
    },
    output: (source) => readMessages(source, "output"),
    finishReasons: (source) =>
      source.first(["gen_ai.response.finish_reasons", "gen_ai.response.finish_reason"], toFinishReasons) ??
      responseFinishReasons(source.peekJson("gen_ai.output.messages")) ??
      responseFinishReasons(contentEvents(source, "output").map(({ fields }) => fields)),
    tool: readToolCall,
    toolDefinitions: (source) => source.json("gen_ai.tool.definitions", toToolDefinitions),
    inputValue: (source) =>
      hasValues(source)
        ? (source.text("gen_ai.retrieval.query.text") ??
          written(source) ??
          unwrapInput(source.text("gen_ai.task.input"), source) ??
          lastText(source, "gen_ai.input.messages", "user"))
        : undefined,
    outputValue: (source) =>
      hasValues(source)
        ? (source.text("gen_ai.task.output") ?? lastText(source, "gen_ai.output.messages", "assistant"))
        : undefined,
    documents: (source) => source.json("gen_ai.retrieval.documents", toDocuments),
    memory(source) {
      if (source.kind !== "memory") return undefined;
      const action = memoryAction(source);
      const store = source.text("gen_ai.memory.store.id") ?? source.text("gen_ai.memory.store.name");
      return {
        action,
        store,
        query: source.text("gen_ai.memory.query.text"),
        records: source.text("gen_ai.memory.records"),
      };
    },
    promptVariables: (source) => asText(ifKnown(source.under("gen_ai.prompt.variable."))),
  },
});

function memoryAction(source: Source): MemoryOperation["action"] {
  const [verb] = asText(source.peek("gen_ai.operation.name"))?.split("_") ?? [];
  return verb === "search" ? "read" : verb === "delete" ? "delete" : "write";
}

/** What a memory operation stores is its input. */
function written(source: Source): string | undefined {
  const writes = source.kind === "memory" && memoryAction(source) === "write";
  return writes ? asText(source.peek("gen_ai.memory.records")) : undefined;
}

function readMessages(source: Source, side: "input" | "output"): Message[] | undefined {
  const isInput = side === "input";
  const key = isInput ? "gen_ai.input.messages" : "gen_ai.output.messages";
  if (source.has(key)) {
    const messages = toMessages(source.peekExcerpt(key), source) ?? source.json(key, toMessages);
    // Instructions alone would pass for the whole input.
    source.hidden ||= messages === undefined && source.has("gen_ai.system_instructions");
    return source.subject.item.scope.name.endsWith("langchain")
      ? messages?.map((one) => expand(one, source))
      : messages;
  }
  const fromEvents =
    source.span?.events.length === 0 ? undefined : eventMessages(source, side, contentEvents(source, side));
  if (fromEvents || source.kind !== "llm") return fromEvents;
  return isInput
    ? messagesIn(source, "gen_ai.prompt", requestMessages)
    : messagesIn(source, "gen_ai.completion", responseMessages);
}

/** Traceloop's LangChain instrumentation writes a list of content blocks as one text. */
function expand(message: Message, source: Source): Message {
  const parts = message.parts.flatMap((part) => {
    const blocks = part.type === "text" && part.content ? blocksIn(part.content) : undefined;
    return blocks ? toParts(blocks, source) : [part];
  });
  return { ...message, parts };
}

function readInstructions(source: Source): Part[] | undefined {
  const key = "gen_ai.system_instructions";
  if (!source.has(key)) return undefined;
  const parts = source.json(key, (list) => (recordsOf(list) ? toParts(list, source) : undefined));
  if (parts) return isBlank(parts) ? undefined : parts;
  const content = source.text(key);
  return [{ type: "text", content }];
}

function toFinishReasons(value: unknown): string[] | undefined {
  const words =
    typeof value === "string" && looksStructured(value)
      ? value.match(/[\w-]+/g)
      : Array.isArray(value)
        ? value
        : [value];
  const known = words?.length && words.every((word) => typeof word === "string" && word !== "");
  return known ? (words as string[]).map(normalizeFinishReason) : undefined;
}

/** The question put to an agent, or its answer. The list is used up only if that is all it holds. */
function lastText(source: Source, key: string, role: string): string | undefined {
  const list = recordsOf(source.peekJson(key));
  const last = list?.findLast((message) => isRecord(message) && message.role === role);
  const [message] = (last && toMessages([last], source)) ?? [];
  return message?.parts.some(({ type }) => type === "text") ? textOf([message]) : undefined;
}
