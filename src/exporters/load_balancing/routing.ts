import { type Item, LogRecord, Span, type Value } from "../../otlp/index.js";
import type { BalancerConfig } from "./config.js";

/** Items with the same key go to the same backend. */
export function routingKey({ routing_key, routing_attributes }: BalancerConfig): (item: Item) => string {
  if (routing_key === "service") return serviceOf;
  if (routing_key === "traceID") return traceOf;
  return (item) => {
    const values = routing_attributes.map((key) => attributeOf(item, key));
    // Items with none of the attributes would otherwise all land on one backend.
    return values.some((value) => value !== undefined) ? values.map(textOf).join("\0") : traceOf(item);
  };
}

function traceOf(item: Item): string {
  const id = hasOwnFields(item) ? item.traceId : "";
  return /[^0]/.test(id) ? id : serviceOf(item);
}

function serviceOf(item: Item): string {
  return textOf(item.resource.attributes.get("service.name"));
}

function attributeOf(item: Item, key: string): Value | undefined {
  const outer = item.resource.attributes.get(key) ?? item.scope.attributes.get(key);
  return outer ?? (hasOwnFields(item) ? item.attributes.get(key) : undefined);
}

function hasOwnFields(item: Item): item is Span | LogRecord {
  return item instanceof Span || item instanceof LogRecord;
}

function textOf(value: Value | undefined): string {
  if (typeof value !== "object") return String(value ?? "");
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? String(part) : part));
}
