import { crc32 } from "node:zlib";
import { type AnyBatch, isModelCall, type Span, stepOf } from "agentcol";
import type { Evidence, Tally } from "./summary.js";

/** What some policy asks about, beyond single spans. `usage` includes `size`. */
export type Measure = "time" | "size" | "usage" | "source";

/** Answers `undefined` if it cannot be evaluated on the span. */
export type SpanTest = (span: Span) => boolean | undefined;

const NOTHING: Evidence = [false, []];

/** Reads from spans what the configured policies need, and no more. */
export class SpanReader {
  private readonly tests: SpanTest[] = [];
  private readonly measures = new Set<Measure>();

  /** Returns the mark that a trace gets when one of its spans passes `test`. A failure gives it `~mark`. */
  watch(test: SpanTest): number {
    return this.tests.push(test) - 1;
  }

  measure(measure: Measure): void {
    this.measures.add(measure);
  }

  /** The batch holds one trace's items. Log records show nothing. */
  read(batch: AnyBatch): Evidence {
    if (batch.signal !== "traces") return NOTHING;
    const { items: spans } = batch;
    const { tests, measures } = this;
    const root = spans.find((span) => span.isRoot);
    const marks: number[] = [];
    tests.forEach((test, mark) => {
      let result: boolean | undefined = false;
      for (let at = 0; result === false && at < spans.length; at++) result = test(spans[at] as Span);
      if (result !== false) marks.push(result ? mark : ~mark);
    });
    if (measures.size === 0) return [root !== undefined, marks];
    const [start, end] = measures.has("time") ? extentOf(spans) : [0, 0];
    const [service, agent] = measures.has("source") ? sourceOf(root ? [root, ...spans] : spans) : [0, 0];
    const tally = measures.has("usage") ? usageOf : sizeOf;
    const tallies = measures.has("usage") || measures.has("size") ? spans.map(tally) : [];
    return [root !== undefined, marks, start, end, service, agent, tallies];
  }
}

function extentOf(spans: readonly Span[]): [start: number, end: number] {
  let start = 0n;
  let end = 0n;
  for (const { startTime, endTime } of spans) {
    if (startTime > 0n && (start === 0n || startTime < start)) start = startTime;
    if (endTime > end) end = endTime;
  }
  return [Number(start / 1000n), Number(end / 1000n)];
}

function sourceOf(spans: readonly Span[]): [service: number, agent: number] {
  const named = spans.find((span) => stepOf(span)?.agent);
  return [crc32(spans[0]?.resource.serviceName ?? "") | 0, crc32((named && stepOf(named)?.agent) ?? "") | 0];
}

/** The id is folded into 32 bits, which a set holds without an object for each. */
function sizeOf({ spanId, byteLength }: Span): Tally {
  if (spanId === "") return [null, byteLength];
  const high = Number.parseInt(spanId.slice(0, 8), 16);
  return [Math.imul(high, 0x9e3779b1) ^ Number.parseInt(spanId.slice(8, 16), 16), byteLength];
}

function usageOf(span: Span): Tally {
  const size = sizeOf(span);
  const step = stepOf(span);
  if (!step || !isModelCall(step)) return size;
  return [size[0], size[1], amount(step.usage?.input) + amount(step.usage?.output), amount(step.cost)];
}

/** Totals must only grow, whatever a sender reports. */
function amount(reported = 0): number {
  return Number.isFinite(reported) && reported > 0 ? reported : 0;
}
