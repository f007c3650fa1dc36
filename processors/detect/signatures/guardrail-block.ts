import type { Signature } from "agentcol";
import { textOf } from "agentcol";

export const guardrailBlock: Signature<{ reason: string; empty_answer: boolean | null }> = {
  name: "guardrail_block",
  severity: "warning",
  waitsFor: "nothing",
  observe(step) {
    if (!step.guardrail?.blocked) return undefined;
    const answer = textOf(step.output);
    return { reason: step.guardrail.reason, empty_answer: answer === undefined ? null : answer.trim() === "" };
  },
  judge: ([block]) => block && { summary: `A guardrail blocked a call (${block.reason}).`, evidence: block },
};
