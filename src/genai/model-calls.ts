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

interface Report {
  readonly scope: string;
  readonly start: bigint;
  readonly end: bigint;
}

/**
 * Finds each call to a model once. Besides the agent spans that repeat their children's usage, two
 * libraries may both report a call: one span within the other, or both with the response's id.
 */
export class ModelCalls {
  /** A span ends before its parent does, so it comes no later. */
  private readonly reportedWithin = new LRUCache<string, true>({ max: REMEMBERED_CALLS });
  private readonly responses = new LRUCache<string, Report>({ max: REMEMBERED_CALLS });

  among(spans: Iterable<Span>): ModelCall[] {
    const calls: ModelCall[] = [];
    for (const span of spans) {
      const step = stepOf(span);
      if (!step || !isModelCall(step)) continue;
      const { usage } = step;
      calls.push({ span, step, usage });
      if (usage && !span.isRoot) this.reportedWithin.set(identify(span.parentSpanId, usage), true);
    }
    return calls.filter(
      (call) =>
        !call.usage ||
        !(this.reportedWithin.has(identify(call.span.spanId, call.usage)) || this.isEcho(call, call.usage)),
    );
  }

  /** Whether another library reported this response at the same time. */
  private isEcho({ span, step: { responseId } }: ModelCall, usage: Usage): boolean {
    if (responseId === undefined) return false;
    const key = identify(responseId.slice(0, MAX_ID_LENGTH), usage);
    const report = { scope: span.scope.name, start: span.startTime, end: span.endTime };
    const first = this.responses.get(key);
    if (first && first.scope !== report.scope && first.start <= report.end && report.start <= first.end) return true;
    this.responses.set(key, report);
    return false;
  }
}

const MAX_ID_LENGTH = 128;

const identify = (id: string, { input, output }: Usage) => `${id} ${input} ${output ?? 0}`;
