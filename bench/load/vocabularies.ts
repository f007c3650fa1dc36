/** The attributes that each family of instrumentation libraries writes for the same steps. */
import type { Attributes } from "@opentelemetry/api";
import type { RunMessage } from "./runs.js";

export interface Vocabulary {
  agent(session: string): Attributes;
  chat(history: readonly RunMessage[], reply: RunMessage, usage: { input: number; output: number }): Attributes;
  tool(name: string, input: string, output: string): Attributes;
}

const MODEL = "gpt-5-mini";

function withParts({ role, content, tool_calls = [] }: RunMessage): object {
  if (role === "tool") return { role, parts: [{ type: "tool_call_response", response: content }] };
  return {
    role,
    parts: [
      ...(content ? [{ type: "text", content }] : []),
      ...tool_calls.map((call) => ({ type: "tool_call", ...call })),
    ],
  };
}

function flattened(
  list: string,
  messages: readonly RunMessage[],
  field: string,
  call: (key: string) => string,
): Attributes {
  const attributes: Attributes = {};
  messages.forEach(({ role, content, tool_calls = [] }, index) => {
    const prefix = `${list}.${index}.${field}`;
    attributes[`${prefix}role`] = role;
    if (content) attributes[`${prefix}content`] = content;
    for (const [at, toolCall] of tool_calls.entries()) {
      for (const [key, value] of Object.entries(toolCall)) attributes[`${prefix}tool_calls.${at}.${call(key)}`] = value;
    }
  });
  return attributes;
}

const finishReason = (reply: RunMessage) => (reply.tool_calls ? "tool_calls" : "stop");
const openInferenceCall = (key: string) => (key === "id" ? "tool_call.id" : `tool_call.function.${key}`);

export const VOCABULARIES = {
  gen_ai: {
    agent: (session) => ({
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": "support",
      "gen_ai.conversation.id": session,
    }),
    chat: (history, reply, usage) => ({
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "openai",
      "gen_ai.request.model": MODEL,
      "gen_ai.response.model": MODEL,
      "gen_ai.input.messages": JSON.stringify(history.map(withParts)),
      "gen_ai.output.messages": JSON.stringify([{ ...withParts(reply), finish_reason: finishReason(reply) }]),
      "gen_ai.response.finish_reasons": [finishReason(reply)],
      "gen_ai.usage.input_tokens": usage.input,
      "gen_ai.usage.output_tokens": usage.output,
    }),
    tool: (name, input, output) => ({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.arguments": input,
      "gen_ai.tool.call.result": output,
    }),
  },
  openinference: {
    agent: (session) => ({ "openinference.span.kind": "AGENT", "agent.name": "support", "session.id": session }),
    chat: (history, reply, usage) => ({
      "openinference.span.kind": "LLM",
      "llm.system": "openai",
      "llm.model_name": MODEL,
      ...flattened("llm.input_messages", history, "message.", openInferenceCall),
      ...flattened("llm.output_messages", [reply], "message.", openInferenceCall),
      "llm.finish_reason": finishReason(reply),
      "llm.token_count.prompt": usage.input,
      "llm.token_count.completion": usage.output,
    }),
    tool: (name, input, output) => ({
      "openinference.span.kind": "TOOL",
      "tool.name": name,
      "input.value": input,
      "output.value": output,
    }),
  },
  traceloop: {
    agent: (session) => ({
      "traceloop.span.kind": "agent",
      "traceloop.entity.name": "support",
      "traceloop.association.properties.session_id": session,
    }),
    chat: (history, reply, usage) => ({
      "llm.request.type": "chat",
      "gen_ai.system": "OpenAI",
      "gen_ai.request.model": MODEL,
      "gen_ai.response.model": MODEL,
      ...flattened("gen_ai.prompt", history, "", String),
      ...flattened("gen_ai.completion", [reply], "", String),
      "gen_ai.completion.0.finish_reason": finishReason(reply),
      "gen_ai.usage.prompt_tokens": usage.input,
      "gen_ai.usage.completion_tokens": usage.output,
    }),
    tool: (name, input, output) => ({
      "traceloop.span.kind": "tool",
      "traceloop.entity.name": name,
      "traceloop.entity.input": input,
      "traceloop.entity.output": output,
    }),
  },
} satisfies Record<string, Vocabulary>;
