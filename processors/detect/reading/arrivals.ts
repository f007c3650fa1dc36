import { type LogRecord, type Logs, type Span, stepOf, type Traces } from "agentcol";
import { Activity } from "./activity.js";

/** What one request brings for one trace. */
export interface Arrival {
  /** Its GenAI spans and its root. */
  readonly spans: Span[];
  /** In the order that they started. */
  readonly activities: Activity[];
  root?: Span;
}

function arrivalFor(arrivals: Map<string, Arrival>, traceId: string): Arrival {
  let arrival = arrivals.get(traceId);
  if (!arrival) {
    arrival = { spans: [], activities: [], root: undefined };
    arrivals.set(traceId, arrival);
  }
  return arrival;
}

function inOrder(arrivals: Map<string, Arrival>): Map<string, Arrival> {
  arrivals.delete("");
  for (const { activities } of arrivals.values()) activities.sort((a, b) => a.start - b.start);
  return arrivals;
}

export function spansByTrace(batch: Traces): Map<string, Arrival> {
  const arrivals = new Map<string, Arrival>();
  for (const span of batch.items) {
    const step = stepOf(span);
    const { isRoot } = span;
    if (!step && !isRoot) continue;
    const arrival = arrivalFor(arrivals, span.traceId);
    arrival.spans.push(span);
    if (step) arrival.activities.push(Activity.ofSpan(span, step));
    if (isRoot) arrival.root = span;
  }
  return inOrder(arrivals);
}

export function recordsByTrace(batch: Logs): Map<string, Arrival> {
  const arrivals = new Map<string, Arrival>();
  const bySpan = batch
    .filter((record) => stepOf(record) !== undefined)
    .groupBy((record) => record.traceId + record.spanId);
  for (const { items } of bySpan.values()) {
    const first = items[0] as LogRecord | undefined;
    if (first) arrivalFor(arrivals, first.traceId).activities.push(Activity.ofRecords(items));
  }
  return inOrder(arrivals);
}
