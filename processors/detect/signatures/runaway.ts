import { z } from "agentcol";
import type { Baselines } from "../baselines.js";
import { atLeast, type Rule, ruleOptions } from "../rule.js";

export const runawayOptions = ruleOptions(
  { severity: "warning", verdict: "wrap_up" },
  "A run that uses far more than its agent normally does.",
  {
    factor: z.number().gt(1).default(2).describe("How many times the top of the normal range."),
    min_runs: atLeast(5, 50).pipe(z.int().max(200)).describe("Finished runs to learn from before it judges."),
  },
);

/** An agent that always takes one step has not run away at three. */
const MIN_STEPS = 5;

export function runaway(options: z.output<typeof runawayOptions>, baselines: Baselines): Rule<never> {
  return {
    ...options,
    name: "runaway",
    // The root, which is the last span to come, may say that this is another agent.
    waitsFor: "settling",
    advice:
      "Compare the trace with a normal run: look for a growing context, a huge tool result or a task that cannot end.",
    judge(_, trace) {
      const normal = baselines.normalFor(trace);
      if (!normal) return undefined;
      const used = baselines.measure(trace);
      const metric = (["tokens", "steps", "cost"] as const).find(
        (name) =>
          normal[name] > 0 &&
          used[name] >= normal[name] * options.factor &&
          (name !== "steps" || used.steps >= MIN_STEPS),
      );
      if (!metric) return undefined;
      const times = (used[metric] / normal[metric]).toFixed(1);
      return {
        at: Number.POSITIVE_INFINITY,
        summary: `The run's ${metric} reached ${times} times the top of this agent's normal range.`,
        evidence: { metric, used: used[metric], normal: normal[metric] },
      };
    },
  };
}
