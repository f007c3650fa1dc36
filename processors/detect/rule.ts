import { type Finding, SEVERITIES, type Severity, type Signature, VERDICTS, type Verdict, z } from "agentcol";
import type { Activity } from "./reading/activity.js";
import type { Trace } from "./state/trace.js";

export interface Judgement extends Finding {
  /** When the step that completed the evidence started. */
  readonly at: number;
  /** Tells apart the findings of one signature that each deserve an alert in the same trace. */
  readonly variant?: string;
  /** In place of the rule's own, for a lesser variant. */
  readonly severity?: Severity;
  readonly verdict?: Verdict["verdict"];
}

/** What follows from a finding. */
export interface Policy {
  readonly name: string;
  readonly severity: Severity;
  readonly verdict: Verdict["verdict"];
  /** Whether the `notify` exporters hear of it. If not, it only marks spans. */
  readonly notify: boolean;
  readonly advice: string;
}

/** A signature at work: a small fold over a trace's steps, and a judgement on the result. */
export interface Rule<State = unknown> extends Policy {
  readonly waitsFor: Signature["waitsFor"];
  /** Returns the trace's new state, which is bounded and holds no text. Log records may be shown twice. */
  observe?(activity: Activity, state: State | undefined, trace: Trace): State | undefined;
  /** Runs after each request that brought the trace something. */
  judge(state: State | undefined, trace: Trace): Judgement | undefined;
}

/** The options that every signature has, with its own. */
export function ruleOptions<Shape extends z.ZodRawShape>(
  { severity, verdict = "continue", notify = true }: { severity: Severity } & Partial<Policy>,
  description: string,
  own: Shape,
) {
  const options = z.strictObject({
    enabled: z.boolean().default(true).describe("Whether to look for it."),
    severity: z.enum(SEVERITIES).default(severity).describe("The severity of its alerts."),
    notify: z.boolean().default(notify).describe("When false, it marks spans and sends no alert."),
    verdict: z.enum(VERDICTS).default(verdict).describe("What the circuit breaker tells the agent."),
    ...own,
  });
  return options.prefault({} as z.input<typeof options>).describe(description);
}

export const atLeast = (minimum: number, fallback: number) => z.int().min(minimum).default(fallback);

/** How many facts a rule keeps for one trace. */
export const MAX_FACTS = 64;

/** Adds to a list that keeps its newest `MAX_FACTS`. */
export function remember<T>(list: T[], fact: T): void {
  if (list.push(fact) > MAX_FACTS) list.shift();
}
