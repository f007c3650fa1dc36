import type { z } from "agentcol";
import { UNKNOWN } from "../reading/digest.js";
import { toolLabel } from "../reading/secrets.js";
import { Trait } from "../reading/traits.js";
import { atLeast, type Rule, ruleOptions } from "../rule.js";
import { type Action, Call } from "../state/timeline.js";

export const errorCascadeOptions = ruleOptions({ severity: "error" }, "One failure after another.", {
  errors: atLeast(2, 5).describe("Failed tool or model calls in a row."),
});

export function errorCascade(options: z.output<typeof errorCascadeOptions>): Rule<never> {
  return {
    ...options,
    name: "error_cascade",
    waitsFor: "settling",
    advice: "Start with the first error: the others often follow from it, or from one service being down.",
    judge(_, { timeline }) {
      if (timeline.size < options.errors) return undefined;
      let failures: Action[] = [];
      for (const action of timeline.actions) {
        if (!action.is(Trait.FAILED)) {
          // A model call that works ends a run of failed model calls, but is only the way from one tool to the next.
          const recovered = action instanceof Call ? !awaitsResult(action) : !(failures.at(-1) instanceof Call);
          if (recovered && failures.length > 0) failures = [];
          continue;
        }
        if (action instanceof Call && failures.some((outer) => outer.key === action.parent)) continue;
        if (failures.push(action) > options.errors) failures.shift();
        if (failures.length < options.errors || isOneCall(failures)) continue;
        const tools = [
          ...new Set(failures.flatMap((failure) => (failure instanceof Call ? toolLabel(failure.tool) : []))),
        ];
        return {
          at: action.start,
          summary: `${failures.length} calls in a row failed.`,
          evidence: { errors: failures.length, tools },
        };
      }
      return undefined;
    },
  };
}

const awaitsResult = (call: Call) => call.is(Trait.REPORTED) && call.result === UNKNOWN;

/** The same call failing again and again is `tool_loop`'s to report. */
function isOneCall(failures: readonly Action[]): boolean {
  const [first] = failures;
  return failures.every(
    (call) =>
      call instanceof Call &&
      first instanceof Call &&
      call.isKnown &&
      call.arguments === first.arguments &&
      call.result === first.result,
  );
}
