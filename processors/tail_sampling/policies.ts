import { SIGNATURES_ATTRIBUTE, type Span, StatusCode } from "agentcol";
import type { PolicyConfig } from "./config.js";

/** What policies know of a trace, whose spans are in the store. */
export interface Summary {
  readonly id: string;
  spans: number;
  /** In milliseconds. */
  start: number;
  end: number;
  hasRoot: boolean;
  /** Whether some span alone made a policy keep the trace. */
  matched: boolean;
}

export interface Policy {
  /** Whether this span alone is reason to keep its trace. */
  keepsSpan?(span: Span): boolean;
  /** Before the trace is `complete`, true only if no later span could change the answer. */
  keepsTrace?(trace: Summary, complete: boolean): boolean;
}

export function createPolicy(config: PolicyConfig, signaturesOf: (traceId: string) => readonly string[]): Policy {
  switch (config.type) {
    case "signature":
      return {
        keepsSpan: (span) => span.attributes.has(SIGNATURES_ATTRIBUTE),
        keepsTrace: ({ id }) => signaturesOf(id).length > 0,
      };
    case "status_code": {
      const codes: number[] = config.status_code.status_codes.map((name) => StatusCode[name]);
      return { keepsSpan: (span) => codes.includes(span.status.code) };
    }
    case "latency": {
      const { threshold_ms: least, upper_threshold_ms: most } = config.latency;
      return {
        keepsTrace: ({ start, end }, complete) =>
          most === 0 ? end - start >= least : complete && end - start > least && end - start <= most,
      };
    }
    case "span_count": {
      const { min_spans: least, max_spans: most } = config.span_count;
      return { keepsTrace: ({ spans }, complete) => spans >= least && (most === 0 || (complete && spans <= most)) };
    }
    case "probabilistic": {
      const salt = Buffer.from(config.probabilistic.hash_salt || "default-hash-seed");
      const threshold = (config.probabilistic.sampling_percentage / 100) * 2 ** 64;
      return { keepsTrace: ({ id }) => fnv1a64(Buffer.concat([salt, Buffer.from(id, "hex")])) < threshold };
    }
  }
}

function fnv1a64(bytes: Buffer): bigint {
  return bytes.reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n);
}
