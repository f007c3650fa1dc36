import { LRUCache } from "lru-cache";
import { isModelCall, stepOf } from "../../genai/index.js";
import type { Span, Traces } from "../../otlp/index.js";
import { type Broken, increment } from "./report.js";

/** A trace is judged once this many spans of other traces have followed its last, which bounds memory. */
const REMEMBERED_SPANS = 200_000;
/** What a trace's own entry weighs, in spans. */
const TRACE_WEIGHT = 8;

interface Shape {
  readonly spans: Set<string>;
  /** How many spans wait for each parent that has not come. */
  readonly awaited: Map<string, number>;
  hasRoot: boolean;
  hasSteps: boolean;
}

/** Counts spans and traces as they were saved, and finds those that are broken. */
export class Shapes {
  spans = 0;
  traces = 0;
  /** The traces with a model call or a tool call, and those calls. */
  agentTraces = 0;
  steps = 0;
  readonly vocabularies = new Map<string, number>();
  readonly broken: Broken = {
    traces_without_root: 0,
    spans_with_missing_parent: 0,
    spans_with_dropped_attributes: 0,
    duplicate_spans: 0,
    model_calls_without_usage: 0,
  };
  private readonly open = new LRUCache<string, Shape>({
    maxSize: REMEMBERED_SPANS,
    noDisposeOnSet: true,
    dispose: (shape) => this.judge(shape),
  });

  /** Returns the spans that were not seen before. */
  observe(batch: Traces): Traces {
    const fresh = new Set<Span>();
    for (const [id, spans] of batch.groupBy((span) => span.traceId)) {
      const shape = this.open.get(id) ?? { spans: new Set(), awaited: new Map(), hasRoot: false, hasSteps: false };
      for (const span of spans) {
        if (shape.spans.has(span.spanId)) this.broken.duplicate_spans++;
        else this.add(shape, span, fresh);
      }
      // The cache takes a new size only with a new value.
      this.open.set(id, { ...shape }, { size: Math.min(shape.spans.size + TRACE_WEIGHT, REMEMBERED_SPANS / 2) });
    }
    return batch.filter((span) => fresh.has(span));
  }

  finish(): void {
    this.open.clear();
  }

  private add(shape: Shape, span: Span, fresh: Set<Span>): void {
    const { spanId, parentSpanId } = span;
    fresh.add(span);
    this.spans++;
    shape.spans.add(spanId);
    shape.awaited.delete(spanId);
    if (span.isRoot) shape.hasRoot = true;
    else if (!shape.spans.has(parentSpanId)) increment(shape.awaited, parentSpanId);
    if (span.droppedAttributesCount > 0) this.broken.spans_with_dropped_attributes++;

    const step = stepOf(span);
    if (!step) return;
    for (const dialect of step.dialects) increment(this.vocabularies, dialect);
    if (step.kind === "llm" && step.usage?.input === undefined && !span.failed) this.broken.model_calls_without_usage++;
    if (step.kind !== "tool" && !isModelCall(step)) return;
    this.steps++;
    shape.hasSteps = true;
  }

  private judge({ awaited, hasRoot, hasSteps }: Shape): void {
    this.traces++;
    if (hasSteps) this.agentTraces++;
    if (!hasRoot) this.broken.traces_without_root++;
    for (const orphans of awaited.values()) this.broken.spans_with_missing_parent += orphans;
  }
}
