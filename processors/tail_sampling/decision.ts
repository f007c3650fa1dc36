/** What became of a trace. Equal decisions are one object, so a remembered trace costs only its id. */
export interface Decision {
  /** `vetoed` is a `drop` policy's doing and final; a late failure can overturn `not_sampled`. */
  readonly outcome: "sampled" | "not_sampled" | "vetoed";
  /** The policy that kept or vetoed the trace. */
  readonly policy: string;
  /** The chance that a trace like this one had of being kept. */
  readonly probability: number;
  /** Whether earlier spans were dropped before it was kept. */
  readonly partial: boolean;
}

const known = new Map<string, Decision>();

export function decisionOf(outcome: Decision["outcome"], policy = "", probability = 1, partial = false): Decision {
  return decodeDecision(JSON.stringify([outcome, policy, probability, partial]));
}

export function encodeDecision({ outcome, policy, probability, partial }: Decision): string {
  return JSON.stringify([outcome, policy, probability, partial]);
}

export function decodeDecision(text: string): Decision {
  let decision = known.get(text);
  if (!decision) {
    const [outcome, policy, probability, partial] = JSON.parse(text) as [Decision["outcome"], string, number, boolean];
    decision = { outcome, policy, probability, partial };
    known.set(text, decision);
  }
  return decision;
}

export const NOT_SAMPLED = decisionOf("not_sampled");

/** Whether no later span can change anything about the decision. */
export function isFinal({ outcome, probability }: Decision): boolean {
  return outcome === "vetoed" || (outcome === "sampled" && probability === 1);
}
