/** What the console's server answers and its page reads. Times are milliseconds since the Unix epoch. */

export interface Overview {
  readonly time: number;
  /** Why the collector refuses data, or what is impaired. */
  readonly problems: readonly string[];
  readonly pipelines: readonly PipelineView[];
  readonly exporters: readonly ExporterView[];
  readonly usage: Usage;
  readonly flagged: number;
  readonly unreviewed: number;
}

export interface PipelineView {
  readonly id: string;
  readonly signal: string;
  readonly receivers: readonly NodeView[];
  readonly processors: readonly NodeView[];
  readonly exporters: readonly NodeView[];
}

/** A component's counts of one signal since start-up, over all the pipelines that name it. */
export interface NodeView {
  readonly id: string;
  readonly isConnector?: boolean;
  readonly ownProcessors?: readonly string[];
  /** Items accepted, handed on or sent. Nothing if the component counts none. */
  readonly passed?: number;
  /** Items that a processor took and has not handed on: filtered out, or still held. */
  readonly withheld?: number;
  readonly refused?: number;
  readonly failed?: number;
  readonly dropped?: number;
  readonly queue?: { readonly bytes: number; readonly capacity: number };
}

export interface ExporterView {
  readonly id: string;
  /** Whether some of its text bypasses redaction, and so is not shown. */
  readonly withheld: boolean;
}

export interface Usage {
  /** The length of a bucket. */
  readonly step: number;
  /** When the first bucket begins. */
  readonly start: number;
  readonly models: readonly ModelUsage[];
}

/** Each list has one number a bucket. */
export interface ModelUsage {
  readonly model: string;
  readonly input: readonly number[];
  readonly output: readonly number[];
  /** In US dollars. Nothing for a model with no price. */
  readonly cost?: readonly number[];
}

export interface AlertView {
  readonly id: string;
  readonly signature: string;
  readonly severity: string;
  readonly time: number;
  readonly service: string;
  readonly summary: string;
  readonly evidence: Readonly<Record<string, string>>;
  /** The spans that the alert points at. */
  readonly spanIds: readonly string[];
}

export interface Review {
  readonly verdict: "pass" | "fail";
  readonly comment: string;
  readonly time: number;
}

export interface Flagged {
  readonly traceId: string;
  readonly alerts: readonly AlertView[];
  readonly review?: Review;
  /** How many pieces of it are kept, which grows while its spans arrive. */
  readonly pieces: number;
}

export interface TraceView extends Flagged {
  /** Each span follows its parent. */
  readonly spans: readonly SpanRow[];
  /** Whether the trace outgrew what is kept of one trace. */
  readonly truncated: boolean;
  /** What the user asked and the agent answered, where that was captured. */
  readonly input?: string;
  readonly output?: string;
}

export interface SpanRow {
  readonly id: string;
  readonly name: string;
  readonly kind: string;
  readonly depth: number;
  /** Milliseconds after the trace began. */
  readonly offset: number;
  readonly duration: number;
  readonly failed: boolean;
  readonly signatures: readonly string[];
  readonly tokens?: number;
  readonly cost?: number;
}

/** A span or log record, for reading. */
export interface Detail {
  readonly name: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly input: readonly Block[];
  readonly output: readonly Block[];
  readonly attributes: Readonly<Record<string, string>>;
}

export interface Block {
  readonly label: string;
  /** Nothing where the content was not captured. */
  readonly text?: string;
}

export interface Tap {
  /** Ask with this as `after` to get only what is new. */
  readonly cursor: number;
  /** Newest first. */
  readonly items: readonly TapItem[];
}

export interface TapItem {
  readonly time: number;
  readonly signal: string;
  readonly traceId?: string;
  /** Nothing where the text is withheld. */
  readonly service?: string;
  readonly detail?: Detail;
}
