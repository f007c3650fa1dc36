import type { BaseContext, Signature } from "agentcol";
import { MAX_FACTS, type Rule } from "./rule.js";

type Facts = { start: number; fact: unknown }[];

/** Runs a plugin's signature as a rule. If it throws, the span goes on unjudged. */
export function pluginRule(signature: Signature, { log }: BaseContext): Rule<Facts> {
  const { name, severity, waitsFor, verdict = "continue", advice = "Open the trace at the marked span." } = signature;
  let reported = false;

  function guarded<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      // Its message may quote a prompt.
      const type = error instanceof Error ? error.name : typeof error;
      if (!reported) log.error({ signature: name, error: type }, "A plugin's signature threw, and skips such steps");
      reported = true;
      return undefined;
    }
  }
  const judge = (facts: Facts) => guarded(() => signature.judge(facts.map(({ fact }) => fact)));

  return {
    name,
    severity,
    waitsFor,
    verdict,
    advice,
    notify: true,
    observe({ step, span, start }, known) {
      const fact = span && guarded(() => signature.observe(step, span));
      if (fact === undefined) return known;
      const facts = known ?? [];
      facts.splice(facts.findLastIndex((other) => other.start <= start) + 1, 0, { start, fact });
      if (facts.length > MAX_FACTS && !judge(facts)) facts.shift();
      facts.length = Math.min(facts.length, MAX_FACTS + 1);
      return facts;
    },
    judge(facts) {
      const finding = facts && judge(facts);
      if (!finding) return undefined;
      const completing = facts.find((_, index) => judge(facts.slice(0, index + 1)));
      return { summary: finding.summary, evidence: finding.evidence, at: completing?.start ?? 0 };
    },
  };
}
