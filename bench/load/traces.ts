import type { Attributes } from "@opentelemetry/api";
import type { Run, RunMessage } from "./runs.js";
import type { Vocabulary } from "./vocabularies.js";

/** Stands in every trace id and in every few lines of text, and is replaced anew in each round. */
export const ROUND_MARK = "QZQZ";

/** One trace's steps in the order that they end, so the root is last. */
export type TraceSteps = { readonly name: string; readonly attributes: Attributes }[];

export function letters(number: number, length: number): string {
  return Array.from({ length }, (_, place) => String.fromCharCode(97 + (Math.floor(number / 26 ** place) % 26))).join(
    "",
  );
}

/** Adds the trace's own word about every 200 characters. Between two letters it cannot break JSON. */
function salted(text: string, salt: string): string {
  const spread = text.replace(/(.{200,}?\p{L}) (?=\p{L})/gsu, `$1 ${salt} `);
  if (text.startsWith('{"')) return `{"${salt}":1,${spread.slice(1)}`;
  return text === "" || text.startsWith("[") || text.startsWith("{") ? spread : `${salt} ${spread}`;
}

/**
 * A run as an instrumented agent traces it. Each model call carries the system prompt, which all
 * traces share, and the newest `context` characters of history, which no other trace has.
 */
export function agentTrace(run: Run, index: number, vocabulary: Vocabulary, context: number): TraceSteps {
  const salt = letters(index, 4) + ROUND_MARK;
  const system = run
    .filter(({ role }) => role === "system")
    .map(({ role, content }) => ({ role, content: content.slice(0, context / 4) }));
  const history: RunMessage[] = [];
  const steps: TraceSteps = [];
  const calls: { name: string; arguments: string }[] = [];
  for (const original of run.filter(({ role }) => role !== "system")) {
    const tool_calls = original.tool_calls?.map((call) => ({ ...call, arguments: salted(call.arguments, salt) }));
    const message = { role: original.role, content: salted(original.content, salt), ...(tool_calls && { tool_calls }) };
    if (message.role === "assistant") {
      const prompt = [...system, ...newest(history, context)];
      const usage = {
        input: Math.ceil(JSON.stringify(prompt).length / 4),
        output: Math.ceil(JSON.stringify(message).length / 4),
      };
      steps.push({ name: "chat", attributes: vocabulary.chat(prompt, message, usage) });
      calls.push(...(tool_calls ?? []));
    }
    const call = message.role === "tool" ? calls.shift() : undefined;
    if (call) steps.push({ name: call.name, attributes: vocabulary.tool(call.name, call.arguments, message.content) });
    history.push(message);
  }
  return [...steps, { name: "support", attributes: vocabulary.agent(`session-${salt}`) }];
}

function newest(history: readonly RunMessage[], characters: number): RunMessage[] {
  let left = characters;
  const tooOld = history.findLastIndex((message) => {
    left -= JSON.stringify(message).length;
    return left < 0;
  });
  return history.slice(Math.min(tooOld + 1, history.length - 1));
}

/** Ten spans of an ordinary web service, about 400 bytes each. */
export function serviceTrace(index: number): TraceSteps {
  return Array.from({ length: 10 }, (_, step) => ({
    name: "GET /api/orders/{id}",
    attributes: {
      "http.request.method": "GET",
      "http.route": "/api/orders/{id}",
      "url.path": `/api/orders/${letters(index * 10 + step, 5)}${ROUND_MARK}`,
      "url.scheme": "https",
      "http.response.status_code": step === 3 ? 404 : 200,
      "server.address": "orders.example.com",
      "server.port": 443,
      "network.protocol.version": "1.1",
      "user_agent.original": "shop-client/4.2 (linux; x64)",
    },
  }));
}
