/** What each backend reads, where, and how much at once. */
import type { Step, Vocabulary } from "../../genai/index.js";
import type { Signal, Span } from "../../otlp/index.js";
import { adaptForDatadog, adaptForHoneycomb, adaptForLangfuse, adaptForLangSmith, adaptForPhoenix } from "./adapt.js";

type Headers = Record<string, string>;

export interface Preset {
  readonly vocabulary: Vocabulary;
  /** What stands between the host and `/v1/traces`. */
  readonly path?: string;
  readonly headers?: Headers;
  /** The headers that carry `api_key` and `project`, for a backend that has them. */
  readonly key?: (key: string) => Headers;
  readonly project?: (project: string) => Headers;
  readonly signals: readonly Signal[];
  readonly takesGrpc: boolean;
  readonly takesJson: boolean;
  readonly maxRequestBytes: number;
  /** Adds what the backend needs beyond the vocabulary. */
  readonly adapt?: (span: Span, step: Step) => void;
}

/** Below gRPC's usual limit of 4 MiB, and the 5 MB of Langfuse Cloud. */
const USUAL = { signals: ["traces"], takesGrpc: false, takesJson: true, maxRequestBytes: 4_000_000 } as const;

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const basic = (key: string) => ({ authorization: `Basic ${Buffer.from(key).toString("base64")}` });
const header = (name: string) => (value: string) => ({ [name]: value });

const presets = {
  phoenix: {
    ...USUAL,
    vocabulary: "openinference",
    key: bearer,
    project: header("x-project-name"),
    takesGrpc: true,
    takesJson: false,
    adapt: adaptForPhoenix,
  },
  langfuse: {
    ...USUAL,
    vocabulary: "gen_ai",
    path: "/api/public/otel",
    headers: { "x-langfuse-ingestion-version": "4" },
    key: basic,
    adapt: adaptForLangfuse,
  },
  langsmith: {
    ...USUAL,
    vocabulary: "gen_ai",
    path: "/otel",
    key: header("x-api-key"),
    project: header("langsmith-project"),
    adapt: adaptForLangSmith,
  },
  datadog: {
    ...USUAL,
    vocabulary: "gen_ai",
    headers: { "dd-otlp-source": "llmobs" },
    key: header("dd-api-key"),
    signals: ["traces", "logs", "metrics"],
    adapt: adaptForDatadog,
  },
  honeycomb: {
    ...USUAL,
    vocabulary: "gen_ai",
    key: header("x-honeycomb-team"),
    project: header("x-honeycomb-dataset"),
    signals: ["traces", "logs", "metrics"],
    takesGrpc: true,
    adapt: adaptForHoneycomb,
  },
  tempo: { ...USUAL, vocabulary: "gen_ai", key: basic, project: header("x-scope-orgid"), takesGrpc: true },
  jaeger: { ...USUAL, vocabulary: "gen_ai", takesGrpc: true },
  traceloop: { ...USUAL, vocabulary: "traceloop", key: bearer },
} satisfies Record<string, Preset>;

export type BackendName = keyof typeof presets;
export const PRESETS: Readonly<Record<BackendName, Preset>> = presets;
