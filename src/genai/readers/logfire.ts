/** What Logfire and pydantic-ai add to the GenAI conventions. */
import { defineDialect } from "../dialect.js";
import { asText, recordsOf } from "../json.js";
import { requestMessages, responseMessages, toMessages } from "../payloads/messages.js";
import { readToolCall } from "../payloads/tools.js";
import type { Source } from "../source.js";
import { type Message, textOf } from "../step.js";
import { readUsage } from "../usage.js";
import { hasValues } from "./common.js";
import { CONTENT_EVENTS, eventMessages } from "./events.js";

const HISTORY = "pydantic_ai.all_messages";

export const logfire = defineDialect({
  name: "logfire",
  marks: /^(pydantic_ai\.all_messages|all_messages_events)$/,
  owns: /^(events|final_result|tool_arguments|tool_response|agent_name|request_data|response_data|operation\.cost)$|^gen_ai\.aggregated_usage\./,
  read: {
    activity: (source) => (source.has(HISTORY) || source.has("all_messages_events") ? { kind: "agent" } : undefined),
    usage: readUsage,
    cost: (source) => source.amount("cost"),
    input: (source) => readEvents(source, "events", "input") ?? source.json("request_data", requestMessages),
    output: (source) =>
      readEvents(source, "events", "output") ??
      source.json("response_data", (response) => responseMessages({ choices: [response] }, source)),
    tool: readToolCall,
    inputValue(source) {
      if (!hasValues(source)) return undefined;
      const history =
        toMessages(source.peekJson(HISTORY), source) ?? readEvents(source, "all_messages_events", "input");
      const question = history?.findLast(({ role, parts }) => role === "user" && parts[0]?.type === "text");
      return question && textOf([question]);
    },
    outputValue: (source) => (hasValues(source) ? source.text("final_result") : undefined),
  },
});

/** One attribute holds the per-message events of both sides. */
function readEvents(source: Source, key: string, side: "input" | "output"): Message[] | undefined {
  const events = recordsOf(source.peekJson(key))?.map((fields) => ({
    name: asText(fields["event.name"]) ?? "",
    fields,
  }));
  const ofSide = events?.filter(({ name }) => CONTENT_EVENTS.get(name) === side);
  return ofSide && eventMessages(source, side, ofSide);
}
