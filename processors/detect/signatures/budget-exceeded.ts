import { duration, z } from "agentcol";
import { type Policy, ruleOptions } from "../rule.js";

export const budgetExceededOptions = ruleOptions(
  { severity: "error", verdict: "stop" },
  "One of `budgets` was exceeded.",
  {
    wrap_up_below: z.number().min(0).max(1).default(0.2).describe("The share of a budget left at which to wrap up."),
  },
);

const limits = z.strictObject({
  max_iterations: z.int().positive().optional().describe("Model calls, or tool calls where only those are traced."),
  max_tokens: z.int().positive().optional().describe("Input and output tokens of model calls."),
  max_duration: duration.optional().describe("Time from a trace's first span to its last, summed over traces."),
  max_cost: z.number().positive().optional().describe("US dollars, as the sender or the `cost` processor gives them."),
});

export const budgetsConfig = z
  .strictObject({
    trace: limits.optional().describe("For each trace."),
    session: limits.optional().describe("For all the traces of a session."),
    day: limits.optional().describe("For all the traces that a service starts in one UTC day."),
  })
  .prefault({})
  .describe("Limits on what agents use. There are none by default.");

export function budgetExceeded(options: z.output<typeof budgetExceededOptions>): Policy {
  return {
    ...options,
    name: "budget_exceeded",
    advice:
      "See where the budget went. If the work was needed, raise the limit; if not, have the agent ask for its verdict.",
  };
}
