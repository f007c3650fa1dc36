import { Batch, fromObject, isValueMap, type LogRecord, type Logs, type ValueMap } from "../otlp/index.js";

export const SEVERITIES = ["info", "warning", "error", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** An alert, in the shape that `webhook` posts. It never holds prompt text. */
export interface Alert {
  /** The same finding always has the same id. */
  readonly id: string;
  readonly signature: string;
  readonly severity: Severity;
  /** RFC 3339. */
  readonly time: string;
  readonly trace_id: string;
  readonly span_id: string;
  readonly service: string;
  readonly session_id: string | null;
  readonly summary: string;
  readonly evidence: ValueMap;
  /** What to check first. */
  readonly advice?: string;
  /** A link to the trace, if `detect` has a `trace_url`. */
  readonly url?: string;
  /** How many alerts this one stands for, once a storm has been grouped. */
  readonly count?: number;
}

const EVENT_NAME = "agentcol.alert";
const SEVERITY_NUMBERS: Readonly<Record<Severity, number>> = { info: 9, warning: 13, error: 17, critical: 21 };

/** An alert travels as an OTLP log record, so that any exporter can carry it. */
export function alertToLogs(alert: Alert): Logs {
  const record = {
    timeUnixNano: `${Date.parse(alert.time)}000000`,
    eventName: EVENT_NAME,
    severityNumber: SEVERITY_NUMBERS[alert.severity],
    severityText: alert.severity,
    traceId: alert.trace_id,
    spanId: alert.span_id,
  };
  const request = { resourceLogs: [{ scopeLogs: [{ scope: { name: "agentcol" }, logRecords: [record] }] }] };
  const logs = Batch.trusted("logs", fromObject("logs", request), 1);
  for (const item of logs) {
    item.resource.attributes.set("service.name", alert.service);
    item.attributes.set("agentcol.signature", alert.signature);
    item.body = Object.fromEntries(Object.entries(alert).filter(([, value]) => value !== undefined));
  }
  return logs;
}

export function alertOf(record: LogRecord): Alert | undefined {
  if (record.eventName !== EVENT_NAME) return undefined;
  const { body } = record;
  return isValueMap(body) && typeof body.id === "string" ? (body as unknown as Alert) : undefined;
}
