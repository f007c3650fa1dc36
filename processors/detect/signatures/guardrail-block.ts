import type { z } from "agentcol";
import type { Activity } from "../reading/activity.js";
import { Trait } from "../reading/traits.js";
import { type Rule, ruleOptions } from "../rule.js";
import type { Trace } from "../state/trace.js";

export const guardrailBlockOptions = ruleOptions(
  { severity: "warning" },
  "A guardrail or a provider's filter blocked a call.",
  {},
);

interface State {
  block?: { at: number; key: number; reason: string; empty: boolean | null };
  /** Whether the root's output was empty. */
  rootEmpty?: boolean;
}

export function guardrailBlock(options: z.output<typeof guardrailBlockOptions>): Rule<State> {
  return {
    ...options,
    name: "guardrail_block",
    // Long enough for a retry's answer, or the root, to say what the client got.
    waitsFor: "settling",
    advice: "See whether the block was deserved, and that the client is told something when it happens.",
    observe(activity, known) {
      const { step, start, key, span } = activity;
      const { guardrail } = step;
      let state = known;
      if (guardrail?.blocked) {
        const { block } = state ?? {};
        const empty = gaveNothing(activity);
        if (block?.key === key) block.empty ??= empty;
        else if (!block || start < block.at)
          state = { ...state, block: { at: start, key, reason: guardrail.reason, empty } };
      }
      const output = state && span?.isRoot && step.kind !== "guardrail" ? step.outputValue : undefined;
      return output === undefined || step.kind === "llm"
        ? state
        : { ...state, rootEmpty: /^[\s"]*(?:null)?$/.test(output) };
    },
    judge(state, trace) {
      if (!state?.block) return undefined;
      const { at, reason } = state.block;
      const empty = state.rootEmpty ?? (answeredAfter(at, trace) ? false : state.block.empty);
      const outcome = empty === null ? "" : ` The client got ${empty ? "an empty answer" : "an answer"}.`;
      return {
        at,
        summary: `A guardrail blocked a call (${reason}).${outcome}`,
        evidence: { reason, empty_answer: empty },
      };
    },
  };
}

function gaveNothing({ step, output, failed }: Activity): boolean | null {
  if (step.kind !== "llm") return null;
  if (!output) return failed || step.usage?.output === 0 ? true : null;
  const texts = output.flatMap(({ parts }) => parts.map((part) => ("content" in part ? part.content : "a part")));
  return texts.some((text) => text?.trim()) ? false : texts.includes(undefined) ? null : true;
}

const answeredAfter = (time: number, { timeline }: Trace) =>
  timeline.actions.some((action) => action.start > time && action.is(Trait.ANSWERS));
