/** Builds and reads OTLP with protobufjs's generated code, which shares nothing with the product's views. */
import { randomBytes } from "node:crypto";
import root from "otlp-oracle/build/src/generated/root.js";

const { collector } = root.opentelemetry.proto;
export const REQUEST_TYPES = {
  traces: collector.trace.v1.ExportTraceServiceRequest,
  logs: collector.logs.v1.ExportLogsServiceRequest,
  metrics: collector.metrics.v1.ExportMetricsServiceRequest,
};

export const encode = (signal, request) =>
  Buffer.from(REQUEST_TYPES[signal].encode(REQUEST_TYPES[signal].fromObject(request)).finish());

/** The whole request, with defaults filled in, so that equal meaning gives equal objects. */
export const decode = (signal, bytes) =>
  REQUEST_TYPES[signal].toObject(REQUEST_TYPES[signal].decode(bytes), { longs: String, bytes: String, defaults: true });

export const newTraceId = () => randomBytes(16).toString("hex");
export const newSpanId = () => randomBytes(8).toString("hex");

export function anyValue(value) {
  if (value === null) return {};
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return { intValue: String(value) };
  if (typeof value === "number") return { doubleValue: value };
  if (value instanceof Uint8Array) return { bytesValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  return { kvlistValue: { values: keyValues(value) } };
}

export const keyValues = (object = {}) =>
  Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : [{ key, value: anyValue(value) }]));

export function plainValue(value) {
  if (value?.arrayValue) return value.arrayValue.values.map(plainValue);
  if (value?.kvlistValue) return plainAttributes(value.kvlistValue.values);
  if (value?.intValue !== undefined)
    return Number.isSafeInteger(Number(value.intValue)) ? Number(value.intValue) : BigInt(value.intValue);
  if (value?.bytesValue !== undefined) return Buffer.from(value.bytesValue, "base64");
  return value?.stringValue ?? value?.boolValue ?? value?.doubleValue ?? null;
}

export const plainAttributes = (list = []) =>
  Object.fromEntries(list.map(({ key, value }) => [key, plainValue(value)]));

const id = (hex = "") => Buffer.from(hex, "hex");
const hex = (base64) => Buffer.from(base64, "base64").toString("hex");
const nanos = (milliseconds) => String(BigInt(Math.round(milliseconds * 1000)) * 1000n);
const envelope = ({ resource = { "service.name": "test" }, scope = { name: "test" } }) => [
  { resource: { attributes: keyValues(resource) } },
  { scope: { ...scope, attributes: keyValues(scope.attributes) } },
];

/** A request from spans with hex ids, plain attributes, and `start` and `end` in milliseconds. */
export function tracesRequest(spans, options = {}) {
  const [resource, scope] = envelope(options);
  const wireSpans = spans.map(
    ({ traceId = newTraceId(), spanId = newSpanId(), start = 1_800_000_000_000, end = start + 1, ...span }) => ({
      name: "span",
      startTimeUnixNano: nanos(start),
      endTimeUnixNano: nanos(end),
      ...span,
      traceId: id(traceId),
      spanId: id(spanId),
      parentSpanId: id(span.parentSpanId),
      attributes: keyValues(span.attributes),
      events: span.events?.map((event) => ({ ...event, attributes: keyValues(event.attributes) })),
      links: span.links?.map((link) => ({
        traceId: id(link.traceId),
        spanId: id(link.spanId),
        attributes: keyValues(link.attributes),
      })),
    }),
  );
  return encode("traces", { resourceSpans: [{ ...resource, scopeSpans: [{ ...scope, spans: wireSpans }] }] });
}

export function logsRequest(records, options = {}) {
  const [resource, scope] = envelope(options);
  const logRecords = records.map(({ body = null, ...record }) => ({
    ...record,
    traceId: id(record.traceId),
    spanId: id(record.spanId),
    body: anyValue(body),
    attributes: keyValues(record.attributes),
  }));
  return encode("logs", { resourceLogs: [{ ...resource, scopeLogs: [{ ...scope, logRecords }] }] });
}

const flatten = (resources, scopesKey, itemsKey) =>
  resources.flatMap((outer) =>
    outer[scopesKey].flatMap((inner) =>
      inner[itemsKey].map((item) => ({
        ...item,
        traceId: hex(item.traceId),
        spanId: hex(item.spanId),
        attributes: plainAttributes(item.attributes),
        resource: plainAttributes(outer.resource?.attributes),
        scope: inner.scope,
      })),
    ),
  );

/** A request's spans, with hex ids and plain attributes. */
export const spansOf = (bytes) =>
  flatten(decode("traces", bytes).resourceSpans, "scopeSpans", "spans").map((span) => ({
    ...span,
    parentSpanId: hex(span.parentSpanId),
    events: span.events.map((event) => ({ ...event, attributes: plainAttributes(event.attributes) })),
  }));

export const logRecordsOf = (bytes) =>
  flatten(decode("logs", bytes).resourceLogs, "scopeLogs", "logRecords").map((record) => ({
    ...record,
    body: plainValue(record.body),
  }));
