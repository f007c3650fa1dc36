import type { Context, Entry } from "agentcol";
import type { Decision } from "./decision.js";
import type { EarlyReason } from "./waiting.js";

const PREFIX = "otelcol_processor_tail_sampling";
/** The Collector's word for each outcome. */
const DECISIONS = { sampled: "sampled", not_sampled: "not_sampled", vetoed: "dropped" } as const;

/** The sampler's counters, under the Collector's names where it has them. */
export class SamplerMetrics {
  private readonly decisions;
  private readonly decisionsByPolicy;
  private readonly early;
  private readonly discards;
  private readonly partials;

  constructor(private readonly context: Context) {
    const counter = <L extends string>(name: string, help: string, ...labels: L[]) =>
      context.meter.counter(`${name}_total`, help, ["processor", ...labels]);
    this.decisions = counter(`${PREFIX}_global_count_traces_sampled`, "Traces decided.", "sampled", "decision");
    this.decisionsByPolicy = counter(
      `${PREFIX}_count_traces_sampled`,
      "Traces that a policy kept or vetoed.",
      "policy",
      "sampled",
      "decision",
    );
    this.early = counter("agentcol_sampling_early_decisions", "Traces decided before they were complete.", "reason");
    this.discards = counter(
      "agentcol_sampling_dropped_items",
      "Spans and log records sampled out.",
      "reason",
      "signal",
    );
    this.partials = counter("agentcol_sampling_partial_traces", "Dropped traces of which a late part was kept.");
    counter(`${PREFIX}_sampling_trace_dropped_too_early`, "Traces evicted unjudged, which never happens.").inc(
      { processor: context.id },
      0,
    );
  }

  /** Reports the number of waiting traces until the returned function is called. */
  observeWaiting(read: () => number): () => void {
    const { meter, id } = this.context;
    return meter.gauge(
      `${PREFIX}_sampling_traces_on_memory`,
      "Traces that wait for a decision.",
      { processor: id },
      read,
    );
  }

  decided({ outcome, policy }: Decision, earlier: Decision | undefined): void {
    const processor = this.context.id;
    if (earlier) {
      if (earlier.outcome !== outcome) this.partials.inc({ processor });
      return;
    }
    const labels = { processor, sampled: String(outcome === "sampled"), decision: DECISIONS[outcome] };
    this.decisions.inc(labels);
    if (policy !== "") this.decisionsByPolicy.inc({ ...labels, policy });
  }

  decidedEarly(reason: EarlyReason, traces = 1): void {
    this.early.inc({ processor: this.context.id, reason }, traces);
  }

  /** `late` is for what arrived after its trace was dropped. */
  discarded(reason: Decision["outcome"] | "late", { signal, count }: Pick<Entry, "signal" | "count">): void {
    this.discards.inc({ processor: this.context.id, reason, signal }, count);
  }
}
