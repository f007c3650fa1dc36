/** Messages in JSON: a GenAI list, or the whole request or response of a provider or framework. */
import { asText, type Fields, ifAny, isRecord, recordsOf } from "../json.js";
import type { Source } from "../source.js";
import type { Message, Part } from "../step.js";
import { normalizeFinishReason, normalizeRole } from "../values.js";
import { toPart, toParts, toToolCall } from "./parts.js";

const MESSAGE_FIELDS = new Set([
  ...["role", "parts", "content", "name", "finish_reason", "index"],
  ...["tool_calls", "tool_call_id", "refusal", "reasoning_content"],
]);
const ITEM_TYPES = new Set(["function_call", "function_call_output", "reasoning"]);
const LANGCHAIN_CLASS = /^(Human|AI|System|Tool)Message/;
const LANGCHAIN_TYPES = new Set(["human", "ai", "system", "tool"]);

/** The fields of a LangChain message, serialised in any of its ways, with its role. */
export function langChainMessage(value: Fields): Fields | undefined {
  if (isRecord(value.kwargs) && Array.isArray(value.id)) {
    const role = LANGCHAIN_CLASS.exec(asText(value.id.at(-1)) ?? "")?.[1]?.toLowerCase();
    return role ? { ...value.kwargs, role } : undefined;
  }
  const fields = isRecord(value.data) ? value.data : value;
  return LANGCHAIN_TYPES.has(value.type as string) && "content" in fields ? { ...fields, role: value.type } : undefined;
}

export function toMessage(value: Fields, source: Source, usualRole?: string): Message | undefined {
  if (value.role === undefined && ITEM_TYPES.has(value.type as string)) {
    const part = toPart(value, source);
    return { role: part.type === "tool_result" ? "tool" : "assistant", parts: [part] };
  }
  const fields = (value.role === undefined && langChainMessage(value)) || value;
  const stated = fields.role ?? usualRole;
  if (typeof stated !== "string") return undefined;
  source.expectOnly(fields, MESSAGE_FIELDS);
  const role = normalizeRole(stated);
  const name = asText(fields.name);
  if (fields.parts !== undefined) {
    const parts = toParts(fields.parts, source);
    return { role, name, parts: role === "tool" ? parts.map(asResult) : parts };
  }
  if (role === "tool" && !holdsResults(fields.content))
    return {
      role,
      parts: [{ type: "tool_result", id: asText(fields.tool_call_id), name, result: asText(fields.content) }],
    };
  return { role, name, parts: chatParts(fields, source) };
}

function asResult(part: Part): Part {
  return part.type === "text" ? { type: "tool_result", result: part.content } : part;
}

function holdsResults(content: unknown): boolean {
  return recordsOf(content)?.some((part) => part.type === "tool-result" || "toolResult" in part) ?? false;
}

function chatParts(fields: Fields, source: Source): Part[] {
  const extra = isRecord(fields.additional_kwargs) ? fields.additional_kwargs : fields;
  const parts = toParts(fields.content === "" ? undefined : fields.content, source);
  if (extra.reasoning_content) parts.unshift({ type: "reasoning", content: asText(extra.reasoning_content) });
  if (extra.refusal) parts.push({ type: "refusal", content: asText(extra.refusal) });
  // LangChain lists an Anthropic model's calls both among the content and apart.
  if (!parts.some(({ type }) => type === "tool_call"))
    for (const call of recordsOf(fields.tool_calls) ?? []) parts.push(toToolCall(call, source));
  return parts.length === 0 && fields.content === "" ? [{ type: "text", content: "" }] : parts;
}

export function toMessages(list: unknown, source: Source): Message[] | undefined {
  const messages = recordsOf(list)?.map((message) => toMessage(message, source));
  return messages?.includes(undefined) ? undefined : (messages as Message[] | undefined);
}

export function textMessage(role: string, content: string | undefined): Message {
  return { role, parts: [{ type: "text", content }] };
}

const REQUEST_FIELDS = new Set(["messages", "input", "contents", "prompt", "system", "instructions"]);

/** What a model was sent, from a list of messages, a prompt, or a whole request. */
export function requestMessages(request: unknown, source: Source): Message[] | undefined {
  if (typeof request === "string") return [textMessage("user", request)];
  if (Array.isArray(request)) return toMessages(request.flat(), source);
  if (!isRecord(request)) return undefined;
  source.expectOnly(request, REQUEST_FIELDS);
  const messages = requestMessages(request.messages ?? request.input ?? request.contents ?? request.prompt, source);
  const system = toParts(request.system ?? request.instructions, source);
  return messages && system.length > 0 ? [{ role: "system", parts: system }, ...messages] : messages;
}

/** What a model answered, from a text, a message, a list of them, or a whole response. */
export function responseMessages(response: unknown, source: Source): Message[] | undefined {
  if (typeof response === "string") return [textMessage("assistant", response)];
  if (Array.isArray(response)) {
    const [isBlocks] =
      recordsOf(response)?.map(({ type, role }) => !role && (type === "text" || type === "tool_use")) ?? [];
    const messages = isBlocks ? undefined : toMessages(response, source);
    return messages ?? [{ role: "assistant", parts: toParts(response, source) }];
  }
  if (!isRecord(response)) return undefined;
  const choices = choicesOf(response);
  if (!choices && response.output === undefined) {
    const message = toMessage(response, source);
    return message && [message];
  }
  source.partial = true;
  if (!choices) return responseMessages(response.output, source);
  return choices.map((choice) => {
    const message = choice.message ?? choice.content;
    return (
      (isRecord(message) && toMessage(message, source, "assistant")) || textMessage("assistant", asText(choice.text))
    );
  });
}

function choicesOf({ choices, candidates, generations }: Fields): Fields[] | undefined {
  return recordsOf(choices ?? candidates ?? (Array.isArray(generations) ? generations.flat() : undefined));
}

/** Why the model stopped, from anything that `responseMessages` takes. */
export function responseFinishReasons(response: unknown): string[] | undefined {
  const choices = isRecord(response) ? (choicesOf(response) ?? [response]) : (recordsOf(response) ?? []);
  return ifAny(
    choices.flatMap((choice) => {
      const info = choice.generation_info ?? choice.generationInfo ?? choice.incomplete_details;
      const reason =
        choice.finish_reason ?? choice.stop_reason ?? (isRecord(info) && (info.finish_reason ?? info.reason));
      return typeof reason === "string" && reason !== "" ? [normalizeFinishReason(reason)] : [];
    }),
  );
}
