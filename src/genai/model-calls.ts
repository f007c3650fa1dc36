import { LRUCache } from "lru-cache";
import type { Span } from "../otlp/index.js";
import { stepOf } from "./reading.js";
import { isModelCall, type Step, type Usage } from "./step.js";

export interface ModelCall {
  readonly span: Span;
  readonly step: Step;
  readonly usage: Usage | undefined;
}

const REMEMBERED_CALLS = 10_000;

/**
 * Finds each call to a model once. Besides the agent spans that repeat their children's usage, a
 * framework and a client library may both report a call, one span within the other.
 */
export class ModelCalls {
  /** A span ends before its parent does, so it comes no later. */
  private readonly reportedWithin = new LRUCache<string, true>({ max: REMEMBERED_CALLS });

  among(spans: Iterable<Span>): ModelCall[] {
    const calls: ModelCall[] = [];
    for (const span of spans) {
      const step = stepOf(span);
      if (!step || !isModelCall(step)) continue;
      const { usage } = step;
      calls.push({ span, step, usage });
      if (usage && !span.isRoot) this.reportedWithin.set(identify(span.parentSpanId, usage), true);
    }
    return calls.filter(({ span, usage }) => !usage || !this.reportedWithin.has(identify(span.spanId, usage)));
  }
}

const identify = (spanId: string, { input, output }: Usage) => `${spanId} ${input} ${output ?? 0}`;
