import { BoundedLabel, isModelCall, type Meter, stepOf, type Traces } from "agentcol";
import { LRUCache } from "lru-cache";

const STEP_BUCKETS = [1, 2, 3, 5, 8, 13, 21, 34, 55, 100, 200, 500, 1000];
const MAX_OPEN_TRACES = 100_000;

/** By trace id: the steps in one batch, and the root's service if the root is there too. */
type Measured = Map<string, { steps: number; service?: string }>;

/** Counts a trace's model and tool calls until its root arrives, which ends after them. */
export class TraceSteps {
  private readonly open = new LRUCache<string, number>({ max: MAX_OPEN_TRACES });
  private readonly services: BoundedLabel;
  private readonly histogram;

  constructor(meter: Meter, maxServices: number) {
    this.services = new BoundedLabel(maxServices);
    this.histogram = meter.histogram(
      "gen_ai_trace_steps",
      "Model and tool calls in a trace.",
      ["service_name"],
      STEP_BUCKETS,
    );
  }

  measure(batch: Traces): Measured {
    const traces: Measured = new Map();
    for (const span of batch) {
      const step = stepOf(span);
      const counts = step !== undefined && (step.kind === "tool" || isModelCall(step));
      const { isRoot } = span;
      if (!counts && !isRoot) continue;
      const { traceId } = span;
      const trace = traces.get(traceId) ?? { steps: 0 };
      traces.set(traceId, trace);
      if (counts) trace.steps++;
      if (isRoot) trace.service = span.resource.attributes.getString("service.name") ?? "";
    }
    return traces;
  }

  record(traces: Measured): void {
    for (const [traceId, { steps, service }] of traces) {
      const total = steps + (this.open.get(traceId) ?? 0);
      if (service === undefined) this.open.set(traceId, total);
      else if (total > 0) {
        this.open.delete(traceId);
        this.histogram.observe({ service_name: this.services.of(service) }, total);
      }
    }
  }
}
