/** What an agent should do next, from the mildest to the sternest. */
export const VERDICTS = ["continue", "wrap_up", "stop"] as const;

export interface Verdict {
  readonly verdict: (typeof VERDICTS)[number];
  /** The signature behind it; null with `continue`. */
  readonly signature: string | null;
  readonly reason: string;
}

/** Whom a verdict is asked about. */
export interface VerdictSubject {
  readonly traceId?: string;
  readonly session?: string;
  readonly service?: string;
}

/** What a detector knows about the traces it is following. */
export interface FindingSource {
  /** The signatures raised on a trace so far, including those that only its log records showed. */
  signaturesOf(traceId: string): readonly string[];
  /** Whether a judgement on the trace is still to come. */
  isJudging(traceId: string): boolean;
  verdictOn?(subject: VerdictSubject): Promise<Verdict>;
}

/** The span attribute that lists signatures. */
export const SIGNATURES_ATTRIBUTE = "agentcol.signatures";

const NO_OBJECTION: Verdict = { verdict: "continue", signature: null, reason: "Nothing was found." };
const NONE: readonly string[] = [];

/** The first of the sternest verdicts, or `continue` if there are none. */
export function sternest(verdicts: readonly (Verdict | undefined)[]): Verdict {
  return verdicts.reduce<Verdict>(
    (worst, next) => (next && VERDICTS.indexOf(next.verdict) > VERDICTS.indexOf(worst.verdict) ? next : worst),
    NO_OBJECTION,
  );
}

/** Where one collector's detectors meet its samplers and extensions, since none may import another. */
export class Findings implements FindingSource {
  readonly sources = new Set<FindingSource>();

  signaturesOf(traceId: string): readonly string[] {
    let all = NONE;
    for (const source of this.sources) {
      const names = source.signaturesOf(traceId);
      if (names.length > 0) all = [...all, ...names];
    }
    return all;
  }

  isJudging(traceId: string): boolean {
    for (const source of this.sources) if (source.isJudging(traceId)) return true;
    return false;
  }

  async verdictOn(subject: VerdictSubject): Promise<Verdict> {
    return sternest(await Promise.all([...this.sources].map((source) => source.verdictOn?.(subject))));
  }
}
