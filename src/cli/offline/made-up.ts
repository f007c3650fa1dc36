/** Batches from plain descriptions. Ids are hex, and times are milliseconds since the Unix epoch. */
import {
  type Attributes,
  Batch,
  fromObject,
  type Logs,
  type Metadata,
  StatusCode,
  type Traces,
  type Value,
  type ValueMap,
} from "../../otlp/index.js";

interface Described {
  readonly traceId?: string;
  readonly spanId?: string;
  readonly start: number;
  readonly attributes: ValueMap;
}

export interface SpanDescription extends Described {
  readonly parentSpanId?: string;
  readonly name?: string;
  readonly end: number;
  /** The status message of a span that failed. */
  readonly error?: string;
}

export interface LogDescription extends Described {
  readonly eventName?: string;
  readonly body: Value;
}

const nanoseconds = (milliseconds: number) => `${Math.round(milliseconds * 1000)}000`;

export function tracesOf(described: readonly SpanDescription[], resource: ValueMap, metadata?: Metadata): Traces {
  const spans = described.map(({ traceId, spanId, parentSpanId, name, start, end, error }) => ({
    traceId,
    spanId,
    parentSpanId,
    name,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    status: error === undefined ? undefined : { code: StatusCode.ERROR, message: error },
  }));
  const batch = Batch.decode(
    "traces",
    fromObject("traces", { resourceSpans: [{ scopeSpans: [{ spans }] }] }),
    metadata,
  );
  return withAttributes(batch, described, resource);
}

export function logsOf(described: readonly LogDescription[], resource: ValueMap, metadata?: Metadata): Logs {
  const logRecords = described.map(({ traceId, spanId, eventName, start }) => ({
    traceId,
    spanId,
    eventName,
    timeUnixNano: nanoseconds(start),
  }));
  const batch = Batch.decode("logs", fromObject("logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] }), metadata);
  for (const [index, record] of batch.items.entries()) record.body = described[index]?.body ?? null;
  return withAttributes(batch, described, resource);
}

function withAttributes<S extends "traces" | "logs">(
  batch: Batch<S>,
  described: readonly Described[],
  resource: ValueMap,
) {
  const fill = (attributes: Attributes, values: ValueMap = {}) => {
    for (const [key, value] of Object.entries(values)) attributes.set(key, value);
  };
  for (const [index, item] of batch.items.entries()) fill(item.attributes, described[index]?.attributes);
  for (const { attributes } of batch.resources) fill(attributes, resource);
  return batch.fork();
}
