import { newSpanId, newTraceId } from "./otlp.js";

const message = (role, content) => JSON.stringify([{ role, parts: [{ type: "text", content }] }]);

/** A root, `padding` plain steps, and last a model call whose answer a content filter blocked. */
export function blockedTrace({ question = "Write to someone@example.com", name = "chat", padding = 0 } = {}) {
  const [traceId, rootId, start] = [newTraceId(), newSpanId(), Date.now() - 60_000];
  const child = (index, span) => ({ traceId, parentSpanId: rootId, start: start + index + 1, ...span });
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": message("user", question),
    "gen_ai.output.messages": message("assistant", "I cannot help"),
    "gen_ai.response.finish_reasons": ["content_filter"],
  };
  const spans = [
    { traceId, spanId: rootId, name: "run", start, end: start + padding + 2 },
    ...Array.from({ length: padding }, (_, index) => child(index, { name: `step ${index}` })),
    child(padding, { name, attributes }),
  ];
  return { traceId, spans };
}
