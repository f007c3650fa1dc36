import type { Entry, Finding, Signature, Span, Step } from "agentcol";

/** Facts kept for each signature, so that an endless trace takes bounded memory. */
const WINDOW = 64;

export interface Suspicion {
  readonly signature: Signature;
  readonly finding: Finding;
  /** The span that completed the evidence. */
  readonly spanId: string;
  readonly since: number;
}

/** What is known about one live trace. */
export class Trace {
  readonly raised = new Map<string, { spanId: string }>();
  readonly suspicions = new Map<string, Suspicion>();
  /** Spans that wait for a judgement, since it may mark them. */
  held: Entry[] = [];
  session: string | undefined;
  hasRoot = false;
  lastSeen = 0;
  private readonly facts = new Map<Signature, { spanId: string; start: bigint; fact: unknown }[]>();

  constructor(
    readonly id: string,
    readonly service: string,
  ) {}

  /** Seeing a span again changes nothing. */
  observe(span: Span, step: Step, signatures: readonly Signature[], now: number): void {
    this.session ??= step.session;
    for (const signature of signatures) {
      const fact = this.raised.has(signature.name) ? undefined : signature.observe(step, span);
      if (fact === undefined) continue;
      const { spanId, startTime: start } = span;
      const known = this.facts.get(signature) ?? [];
      this.facts.set(signature, known);
      if (known.some((entry) => entry.spanId === spanId)) continue;
      known.splice(known.findLastIndex((entry) => entry.start <= start) + 1, 0, { spanId, start, fact });
      if (known.length > WINDOW) known.shift();

      const finding = signature.judge(known.map((entry) => entry.fact));
      if (!finding) this.suspicions.delete(signature.name);
      else
        this.suspicions.set(signature.name, {
          signature,
          spanId,
          since: now,
          ...this.suspicions.get(signature.name),
          finding,
        });
    }
  }
}
