/** What `analyze --json` prints. Programs and `--baseline` read it, so fields are only ever added. */
export interface Report {
  readonly version: 1;
  readonly files: number;
  /** Files in folders that hold no OTLP. */
  readonly skipped_files: readonly string[];
  readonly spans: number;
  readonly log_records: number;
  readonly traces: number;
  /** Spans by vocabulary. A span may use several. */
  readonly vocabularies: Counts;
  readonly signatures: Readonly<Record<string, SignatureReport>>;
  /** Values hidden, by entity. A value counts each time that it occurs. */
  readonly pii: Counts;
  readonly models: readonly ModelReport[];
  /** Means over the traces that have a model call or a tool call. */
  readonly per_trace: PerTrace;
  readonly broken: Broken;
  readonly waste: Waste;
}

export type Counts = Readonly<Record<string, number>>;

export interface SignatureReport {
  alerts: number;
  readonly examples: { readonly trace_id: string; readonly summary: string }[];
}

export interface ModelReport {
  readonly model: string;
  calls: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  /** In US dollars, of the calls that have a price; `null` if none has. */
  cost: number | null;
}

export interface PerTrace {
  readonly steps: number;
  readonly prompt_tokens: number;
  readonly cost: number;
}

export interface Broken {
  traces_without_root: number;
  spans_with_missing_parent: number;
  spans_with_dropped_attributes: number;
  /** They are counted here and nowhere else. */
  duplicate_spans: number;
  model_calls_without_usage: number;
}

export interface Waste {
  /** The model calls whose whole prompt could be read. Only these are judged. */
  readonly readable_calls: number;
  readonly repeated_prompts: Loss;
  readonly missed_prefix_cache: Loss;
  /** Calls with a reusable prefix whose spans do not say what was cached. */
  readonly cache_unreported_calls: number;
}

export interface Loss {
  calls: number;
  tokens: number;
  cost: number;
}

export function increment(counts: Map<string, number>, key: string, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

export function largestFirst(counts: ReadonlyMap<string, number>): Counts {
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
}
