/** Spans and log records as a person reads them. */
import type { Block, Detail } from "../../console/api.js";
import { type Message, type Part, type Step, stepOf } from "../../genai/index.js";
import { type LogRecord, Span, type Value, type ValueMap } from "../../otlp/index.js";

/** `steps` are what the item says and, for a span, what its log records add. */
export function detailOf(item: Span | LogRecord, steps: readonly Step[] = stepsOf([item])): Detail {
  const [step] = steps;
  const isSpan = item instanceof Span;
  const body = !isSpan && !step ? [{ label: "body", text: toText(item.body) }] : [];
  const events = isSpan ? item.events.map((event, index) => [`event ${index + 1}: ${event.name}`, event] as const) : [];
  return {
    name: isSpan ? item.name : item.eventName || item.severityText || "log record",
    facts: textsOf({
      Service: item.resource.serviceName,
      Model: step?.model,
      "Input tokens": step?.usage?.input,
      "Cached tokens": step?.usage?.cacheRead,
      "Output tokens": step?.usage?.output,
      "Cost in USD": step?.cost === undefined ? undefined : Number(step.cost.toPrecision(3)),
      "Finish reason": step?.finishReasons?.join(", "),
      Error: isSpan && item.failed ? item.status.message || "yes" : undefined,
      "Span id": item.spanId || undefined,
    }),
    input: steps.flatMap(inputOf),
    output: [...steps.flatMap(outputOf), ...body],
    attributes: textsOf({
      ...item.attributes.toObject(),
      ...Object.fromEntries(events.map(([label, event]) => [label, event.attributes.toObject()])),
    }),
  };
}

export function stepsOf(items: readonly (Span | LogRecord)[]): Step[] {
  return items.flatMap((item) => stepOf(item) ?? []);
}

export function textsOf(values: Readonly<Partial<ValueMap>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, toText(value)]])),
  );
}

function toText(value: Value): string {
  if (typeof value !== "object") return String(value);
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

function inputOf({ input, tool, inputValue }: Step): Block[] {
  if (input) return input.flatMap(blocksOf);
  if (tool) return [{ label: "arguments", text: tool.arguments }];
  return inputValue === undefined ? [] : [{ label: "value", text: inputValue }];
}

function outputOf({ output, tool, documents, outputValue }: Step): Block[] {
  if (output) return output.flatMap(blocksOf);
  if (tool) return [{ label: "result", text: tool.result }];
  if (documents?.length === 0) return [{ label: "no documents", text: "" }];
  if (documents) {
    return documents.map(({ id = "", score, content }) => ({
      label: `document ${id}${score === undefined ? "" : `, score ${score}`}`,
      text: content,
    }));
  }
  return outputValue === undefined ? [] : [{ label: "value", text: outputValue }];
}

function blocksOf({ role, parts }: Message): Block[] {
  return parts.map((part) => blockOf(role, part));
}

function blockOf(role: string, part: Part): Block {
  switch (part.type) {
    case "tool_call":
      return { label: `${role} calls ${part.name ?? "a tool"}`, text: part.arguments };
    case "tool_result":
      return { label: "tool result", text: part.result };
    case "other":
      return { label: `${role}, attachment`, text: toText(part.original as ValueMap) };
    default:
      return { label: part.type === "text" ? role : `${role}, ${part.type}`, text: part.content };
  }
}
