import { hash } from "node:crypto";
import { resolve } from "node:path";
import { type AnyBatch, Batch, type Metadata } from "../../otlp/index.js";
import { logsOf, type SpanDescription, tracesOf } from "../offline/made-up.js";
import { readSaved } from "../offline/saved.js";
import type { SendStep } from "./schema.js";

/** Turns one case's steps into requests. Ids come from labels, so every run samples alike. */
export class Script {
  /** When each trace began, and when its last span ended. */
  private readonly traces = new Map<string, { began: number; ended: number }>();
  private made = 0;

  constructor(private readonly folder: string) {}

  async *requestsOf({ spans, logs, file, resource, headers }: SendStep, now: number): AsyncIterable<AnyBatch> {
    const metadata: Metadata | undefined =
      headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), [value]]));
    const records = logs.map(({ trace, span, event_name, body = null, attributes }) => ({
      traceId: idOf(trace, 32),
      spanId: span && idOf(span, 16),
      eventName: event_name,
      start: now,
      body,
      attributes,
    }));
    if (logs.length > 0) yield logsOf(records, resource, metadata);
    if (spans.length > 0) {
      const repeated = spans.flatMap((span) => new Array<typeof span>(span.repeat).fill(span));
      yield tracesOf(
        repeated.map((span) => this.describe(span, now)),
        resource,
        metadata,
      );
    }
    for await (const saved of file === undefined ? [] : readSaved(resolve(this.folder, file))) {
      yield Batch.decode(saved.signal, saved.encode(), metadata) as AnyBatch;
    }
  }

  private describe(span: SendStep["spans"][number], now: number): SpanDescription {
    const { name, trace, id, parent, duration, error, attributes, repeat } = span;
    const { began = now, ended = now } = this.traces.get(trace) ?? {};
    // A root spans all that came before it, and moves nothing on.
    const start = parent === undefined ? began : Math.max(ended, now);
    const end = Math.max(ended, start + duration);
    this.traces.set(trace, { began, ended: parent === undefined ? ended : end });
    const spanId = idOf(id !== undefined && repeat === 1 ? id : `span ${this.made++}`, 16);
    return {
      traceId: idOf(trace, 32),
      spanId,
      parentSpanId: parent && idOf(parent, 16),
      name,
      start,
      end,
      error,
      attributes,
    };
  }
}

function idOf(label: string, digits: number): string {
  return label.length === digits && /^[\da-f]+$/i.test(label) ? label : hash("sha256", label).slice(0, digits);
}
