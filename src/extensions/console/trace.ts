import { SIGNATURES_ATTRIBUTE } from "../../component/index.js";
import type { AlertView, Detail, SpanRow } from "../../console/api.js";
import { isModelCall, type Step, stepOf, type ToolCall, textOf } from "../../genai/index.js";
import type { LogRecord, Logs, Span, Traces } from "../../otlp/index.js";
import { detailOf, stepsOf } from "./detail.js";

const milliseconds = (nanoseconds: bigint) => Number(nanoseconds) / 1e6;

/** A kept trace, put together from its pieces. */
export class Trace {
  /** By id, in the order they began. */
  private readonly spans: Map<string, Span>;
  /** By span id, then by content, since several exporters may have been sent the same record. */
  private readonly records = new Map<string, Map<string, LogRecord>>();

  constructor(batches: readonly (Traces | Logs)[]) {
    const spans: Span[] = [];
    for (const batch of batches) {
      if (batch.signal === "traces") for (const span of batch) spans.push(span);
      else for (const record of batch) this.addRecord(record, batch.with([record]).encode().toString("latin1"));
    }
    // Of a span's copies, the largest comes last and stays.
    spans.sort((a, b) => Number(a.startTime - b.startTime) || a.byteLength - b.byteLength);
    this.spans = new Map(spans.map((span) => [span.spanId, span]));
  }

  rows(alerts: readonly AlertView[]): SpanRow[] {
    const began = this.spans.values().next().value?.startTime ?? 0n;
    return this.depthFirst().map(([span, depth]) => {
      const step = stepOf(span);
      const call = step && isModelCall(step) ? step : undefined;
      const pointedAt = alerts.filter(({ spanIds }) => spanIds.includes(span.spanId)).map(({ signature }) => signature);
      // A root repeats the signatures of its whole trace, and so is no offender for having them.
      const marked = span.isRoot ? [] : span.attributes.get(SIGNATURES_ATTRIBUTE);
      return {
        id: span.spanId,
        name: span.name,
        kind: step?.kind ?? "other",
        depth,
        offset: milliseconds(span.startTime - began),
        duration: Math.max(0, milliseconds(span.endTime - span.startTime)),
        failed: span.failed,
        signatures: [...new Set([...pointedAt, ...(Array.isArray(marked) ? marked.map(String) : [])])],
        tokens: call?.usage && (call.usage.input ?? 0) + (call.usage.output ?? 0),
        cost: call?.cost,
      };
    });
  }

  detail(spanId: string): Detail | undefined {
    const span = this.spans.get(spanId);
    return span && detailOf(span, this.stepsOf(span));
  }

  /** The user's last words before the first model call, and the last model call's answer. */
  exchange(): { input?: string; output?: string } {
    const spans = [...this.spans.values()];
    const calls = spans.filter((span) => stepOf(span)?.kind === "llm");
    const root = spans.find((span) => span.isRoot);
    const messages = (span: Span | undefined, side: "input" | "output") => {
      const known = span ? this.stepsOf(span).flatMap((step) => step[side] ?? []) : [];
      return known.length > 0 ? known : undefined;
    };
    const question = (span: Span | undefined) =>
      messages(span, "input")
        ?.map((message) => message.role === "user" && textOf([message]))
        .findLast((text) => text) || undefined;
    const answer = (span: Span | undefined) => textOf(messages(span, "output")?.slice(-1));
    const whole = root && stepOf(root);
    return {
      input: question(calls[0]) ?? question(root) ?? whole?.inputValue,
      output: answer(calls.at(-1)) || (answer(root) ?? whole?.outputValue ?? answer(calls.at(-1))),
    };
  }

  toolCalls(): ToolCall[] {
    return stepsOf([...this.spans.values()]).flatMap((step) => (step.kind === "tool" && step.tool) || []);
  }

  private addRecord(record: LogRecord, content: string): void {
    const records = this.records.get(record.spanId) ?? new Map<string, LogRecord>();
    this.records.set(record.spanId, records.set(content, record));
  }

  private stepsOf(span: Span): Step[] {
    return stepsOf([span, ...(this.records.get(span.spanId)?.values() ?? [])]);
  }

  /** Every span once, with its depth: also those whose parent is missing, or whose parents form a ring. */
  private depthFirst(): [Span, number][] {
    const spans = [...this.spans.values()];
    const children = new Map<string, Span[]>(spans.map((span) => [span.spanId, []]));
    for (const span of spans.toReversed()) children.get(span.parentSpanId)?.push(span);
    const depths = new Map<Span, number>();
    for (const top of [...spans.filter((span) => !this.spans.has(span.parentSpanId)), ...spans]) {
      const stack: [Span, number][] = [[top, 0]];
      for (let next = stack.pop(); next; next = stack.pop()) {
        const [span, depth] = next;
        if (depths.has(span)) continue;
        depths.set(span, depth);
        for (const child of children.get(span.spanId) ?? []) stack.push([child, depth + 1]);
      }
    }
    return [...depths];
  }
}
