/** OpenLLMetry's own keys and its indexed messages. What its later releases share with GenAI is read there. */
import type { SpanEvent } from "../../otlp/index.js";
import { defineDialect } from "../dialect.js";
import { asText, type Fields, fromStructured, ifAny, ifKnown, parseJson, unquote } from "../json.js";
import { blocksIn, toParts } from "../payloads/parts.js";
import { readToolCall, toDocuments, toScore, unwrapInput } from "../payloads/tools.js";
import { type Row, type Source, toAmount } from "../source.js";
import type { Activity, Message, Part, RetrievedDocument, StepKind } from "../step.js";
import { readUsage } from "../usage.js";
import { activities, normalizeFinishReason, normalizeRole } from "../values.js";
import { hasValues, readParameters, readProvider } from "./common.js";
import { flatMessage, readFlatMessages } from "./flat.js";

export const ENTITY_KINDS = activities({ agent: "agent", tool: "tool", workflow: "workflow", task: "task" });

export const REQUEST_TYPES = activities({
  chat: "llm",
  completion: { kind: "llm", operation: "text_completion" },
  embedding: "embedding",
  rerank: "reranker",
});

const OWN_LLM_KEYS =
  /^llm\.(request\.(type|model|functions\.)|response\.(model|finish_reason|stop_reason)|usage\.|chat\.|(vendor|user|headers|top_k|is_streaming|\w+_penalty)$)/;

export const traceloop = defineDialect({
  name: "traceloop",
  marks: /^traceloop\.|^llm\.request\.type$|^gen_ai\.(prompt|completion)\.\d+\./,
  owns: OWN_LLM_KEYS,
  writes:
    /^traceloop\.|^gen_ai\.((prompt|completion)\.\d|(system|agent\.name|tool\.(call\.id|description)|response\.(id|model))$|aggregated_usage\.|request\.(model|temperature|top_p|max_tokens|seed|choice\.count)$|usage\.(cost|(prompt|completion|reasoning|cache_\w+_input)_tokens)$)|^llm\.(request\.(type|functions\.)|usage\.total_tokens|chat\.|(user|headers|top_k|is_streaming|\w+_penalty)$)/,
  read: {
    activity: (source) =>
      source.first(["llm.request.type"], (word) => REQUEST_TYPES.get(word as string)) ??
      source.first(["traceloop.span.kind"], (word) => ENTITY_KINDS.get(word as string)) ??
      vectorSearch(source),
    agentName: (source) => entityName(source, "agent") ?? source.field("agentName"),
    workflowName: (source) =>
      source.first(
        source.kind === "workflow" ? ["traceloop.workflow.name", ENTITY] : ["traceloop.workflow.name"],
        asText,
      ),
    provider: readProvider,
    parameters: readParameters,
    usage: readUsage,
    input: (source) => readFlatMessages(source, "gen_ai.prompt", "user", readMessage),
    output: (source) => readFlatMessages(source, "gen_ai.completion", "assistant", readMessage),
    finishReasons(source) {
      const reasons = source.rows("gen_ai.completion").flatMap((row) => source.cell(row, "finish_reason") || []);
      const single =
        reasons.length > 0
          ? undefined
          : source.first(["llm.response.finish_reason", "llm.response.stop_reason"], asText);
      return ifAny(single ? [single] : reasons)?.map(normalizeFinishReason);
    },
    tool: readToolCall,
    toolDefinitions: (source) =>
      ifAny(
        source.rows("llm.request.functions").map((row) => {
          const schema =
            source.cell(row, "parameters") ?? source.cell(row, "arguments") ?? source.cell(row, "input_schema");
          const [name, description] = [source.cell(row, "name"), source.cell(row, "description")];
          return { type: "function", name, description, parameters: parseJson(schema) ?? schema };
        }),
      ),
    inputValue: (source) =>
      hasValues(source) ? unwrapInput(source.text("traceloop.entity.input"), source) : undefined,
    outputValue(source) {
      const text = hasValues(source) ? source.text("traceloop.entity.output") : undefined;
      return text && unquote(text);
    },
    documents: readDocuments,
    promptVariables: (source) =>
      source.field("promptVariables") ?? asText(ifKnown(source.under("traceloop.prompt.template_variables."))),
  },
});

const ENTITY = "traceloop.entity.name";

function entityName(source: Source, kind: StepKind): string | undefined {
  return source.kind === kind ? source.text(ENTITY) : undefined;
}

const VECTOR_STORES = /^(chroma(db)?|pinecone|qdrant|milvus|weaviate|lancedb|marqo|pgvector)$/i;
const QUERY_EVENT = /^db\.(query|search)\.embeddings$/;
export const RESULT_EVENT = /^db\.(query|search)\.result$/;

/** The SDK also stamps ordinary database spans with its context, so `db.system` alone proves nothing. */
function vectorSearch(source: Source): Activity | undefined {
  const [store = "", ...call] = source.span?.name.split(".") ?? [];
  const searches = VECTOR_STORES.test(asText(source.peek("db.system")) ?? store) && /query|search/.test(call.join());
  return searches ||
    source.has("db.vector.query.result_count") ||
    source.events.some(({ name }) => QUERY_EVENT.test(name) || RESULT_EVENT.test(name))
    ? { kind: "retriever" }
    : undefined;
}

/** The most documents that a bare count stands for. */
const MAX_COUNTED = 1000;
const RESULT_FIELDS = new Set(["id", "score", "document", "metadata"]);

function readDocuments(source: Source): RetrievedDocument[] | undefined {
  if (source.kind !== "retriever" && source.kind !== "reranker") return undefined;
  const results = source.events.filter(({ name }) => RESULT_EVENT.test(name));
  if (results.length > 0) return results.map((event) => readDocument(source, event));
  // The query's own event shows that results would have been recorded.
  const recorded = source.events.some(({ name }) => QUERY_EVENT.test(name));
  if (source.rows("retrieval.documents").length > 0) return undefined;
  if (recorded && !source.span?.failed && source.span?.droppedEventsCount === 0) return [];
  const count = toAmount(source.peek("db.vector.query.result_count"));
  if (count === undefined) return toDocuments(source.peekJson("traceloop.entity.output"), source);
  return Array.from({ length: Math.min(count, MAX_COUNTED) }, () => ({}));
}

function readDocument(source: Source, event: SpanEvent): RetrievedDocument {
  const entries = Object.entries(event.attributes.toObject());
  const fields: Fields = Object.fromEntries(
    entries.map(([key, value]) => [key.split(".").at(-1), fromStructured(value)]),
  );
  source.useEvent(event);
  source.expectOnly(fields, RESULT_FIELDS);
  const { id, score, document, metadata } = fields;
  return { id: asText(id), score: toScore(score), content: asText(document), metadata: asText(metadata) };
}

const CALLS = "tool_calls";

function readMessage(source: Source, row: Row, usualRole: string): Message {
  const role = normalizeRole(source.cell(row, "role") ?? usualRole);
  const text = source.cell(row, "content");
  if (role === "thinking") return { role: "assistant", parts: [{ type: "reasoning", content: text }] };
  const parts =
    role === "tool" && text !== undefined
      ? [{ type: "text", content: text } as const]
      : contentParts(text, role, source);
  if (row.length === 2 && text !== undefined) return flatMessage(role, undefined, undefined, parts, []);
  const calls = source.subrows(row, CALLS).map(
    (call): Part => ({
      type: "tool_call",
      id: source.cell(call, "id", CALLS),
      name: source.cell(call, "name", CALLS) ?? source.cell(call, "function.name", CALLS),
      arguments: source.cell(call, "arguments", CALLS) ?? source.cell(call, "function.arguments", CALLS),
    }),
  );
  const legacyName = source.cell(row, "function_call.name");
  if (legacyName)
    calls.push({ type: "tool_call", name: legacyName, arguments: source.cell(row, "function_call.arguments") });
  const [reasoning, refusal] = [source.cell(row, "reasoning"), source.cell(row, "refusal")];
  if (reasoning !== undefined) parts.unshift({ type: "reasoning", content: reasoning });
  if (refusal !== undefined) parts.push({ type: "refusal", content: refusal });
  return flatMessage(role, source.cell(row, "name"), source.cell(row, "tool_call_id"), parts, calls);
}

/** Content that is not one text is JSON: a list of blocks, or `null` for none. */
function contentParts(text: string | undefined, role: string, source: Source): Part[] {
  if (text === undefined || (text === "null" && role === "assistant")) return [];
  const blocks = blocksIn(text);
  return blocks ? toParts(blocks, source) : [{ type: "text", content: text }];
}
