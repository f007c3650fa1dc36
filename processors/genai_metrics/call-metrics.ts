import { BoundedLabel, type Meter, type ModelCall, type Usage } from "agentcol";

/** The GenAI conventions' buckets. Those for time go further, since reasoning models take minutes. */
const TOKEN_BUCKETS = Array.from({ length: 14 }, (_, power) => 4 ** power);
const SECOND_BUCKETS = Array.from({ length: 17 }, (_, power) => 2 ** power / 100);
const RATIO_BUCKETS = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1];
const MAX_ERROR_TYPES = 20;

const LABELS = [
  "service_name",
  "gen_ai_operation_name",
  "gen_ai_provider_name",
  "gen_ai_request_model",
  "gen_ai_response_model",
] as const;
type Labels = Record<(typeof LABELS)[number], string>;
const OVERFLOW = Object.fromEntries(LABELS.map((name) => [name, "other"])) as Labels;

export interface Measurement {
  readonly labels: Labels;
  readonly seconds: number;
  readonly errorType: string | undefined;
  readonly usage: Usage | undefined;
  readonly cost: number | undefined;
}

export class CallMetrics {
  private readonly series = new Map<string, Labels>();
  private readonly values: BoundedLabel;
  private readonly errorTypes = new BoundedLabel(MAX_ERROR_TYPES);
  private readonly tokens;
  private readonly duration;
  private readonly cost;
  private readonly cached;
  private readonly hitRatio;

  constructor(
    meter: Meter,
    private readonly maxSeries: number,
  ) {
    this.values = new BoundedLabel(maxSeries * LABELS.length);
    this.tokens = meter.histogram(
      "gen_ai_client_token_usage",
      "Tokens of a model call.",
      [...LABELS, "gen_ai_token_type"],
      TOKEN_BUCKETS,
    );
    this.duration = meter.histogram(
      "gen_ai_client_operation_duration_seconds",
      "How long a model call took.",
      [...LABELS, "error_type"],
      SECOND_BUCKETS,
    );
    this.cost = meter.counter("gen_ai_client_cost_usd_total", "The cost of model calls, in US dollars.", LABELS);
    this.cached = meter.counter(
      "gen_ai_client_cache_read_tokens_total",
      "Input tokens read from a prompt cache.",
      LABELS,
    );
    this.hitRatio = meter.histogram(
      "gen_ai_client_cache_hit_ratio",
      "The cached share of a call's input, where it is reported.",
      LABELS,
      RATIO_BUCKETS,
    );
  }

  measure({ span, step, usage }: ModelCall): Measurement {
    const service = span.resource.attributes.getString("service.name");
    return {
      labels: this.labelsFor([service, step.operation, step.provider, step.requestModel, step.model]),
      seconds: Math.max(Number(span.endTime - span.startTime), 0) / 1e9,
      errorType: span.failed ? this.errorTypes.of(span.attributes.getString("error.type") ?? "_OTHER") : undefined,
      usage,
      cost: step.cost,
    };
  }

  record({ labels, seconds, errorType, usage, cost }: Measurement): void {
    this.duration.observe(errorType ? { ...labels, error_type: errorType } : labels, seconds);
    if (cost !== undefined) this.cost.inc(labels, cost);
    const { input, output, cacheRead } = usage ?? {};
    if (input !== undefined) this.tokens.observe({ ...labels, gen_ai_token_type: "input" }, input);
    if (output !== undefined) this.tokens.observe({ ...labels, gen_ai_token_type: "output" }, output);
    if (!input || cacheRead === undefined) return;
    this.cached.inc(labels, cacheRead);
    this.hitRatio.observe(labels, Math.min(cacheRead / input, 1));
  }

  private labelsFor(given: (string | undefined)[]): Labels {
    const values = given.map((value) => this.values.of(value));
    const key = values.join("\n");
    if (!this.series.has(key) && this.series.size < this.maxSeries)
      this.series.set(key, Object.fromEntries(LABELS.map((name, at) => [name, values[at]])) as Labels);
    return this.series.get(key) ?? OVERFLOW;
  }
}
