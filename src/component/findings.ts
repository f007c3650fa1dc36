/** What a detector knows about the traces it is following. */
export interface FindingSource {
  /** The signatures raised on a trace so far, including those that only its log records showed. */
  signaturesOf(traceId: string): readonly string[];
  /** Whether a judgement on the trace is still to come. */
  isJudging(traceId: string): boolean;
}

/** The span attribute that lists signatures. */
export const SIGNATURES_ATTRIBUTE = "agentcol.signatures";

/** Where detectors and samplers of one collector meet, since neither may import the other. */
export class Findings implements FindingSource {
  readonly sources = new Set<FindingSource>();

  signaturesOf(traceId: string): readonly string[] {
    return [...this.sources].flatMap((source) => source.signaturesOf(traceId));
  }

  isJudging(traceId: string): boolean {
    return [...this.sources].some((source) => source.isJudging(traceId));
  }
}
