import type { z } from "agentcol";
import { type Activity, textsIn } from "../reading/activity.js";
import { fingerprint } from "../reading/digest.js";
import { atLeast, type Rule, remember, ruleOptions } from "../rule.js";
import type { Trace } from "../state/trace.js";

export const ungroundedAnswerOptions = ruleOptions(
  { severity: "info", notify: false },
  "An answer gives an identifier that no input supplied. It is advisory.",
  { min_digits: atLeast(1, 3).describe("How many digits a word needs to count as an identifier.") },
);

type Claims = { at: number; word: number }[];

/** Letters then digits, as in `ORD-58213`, or a long bare number. Amounts, dates and measures are neither. */
const IDENTIFIER = /^(?:[A-Z][\w-]*\d[A-Z\d]*|[a-z]+_[\w-]*\d|\d+[A-Z]+\d[A-Z\d]*|\d{8,})$/;
const MAX_IDENTIFIER = 64;
const STANDARD = /^(?:ISO|RFC|SHA|AES|RSA|IEEE|CVE|HTTP|UTF|GPT|PEP|ES|USD|EUR)-?\d/i;
const plain = (text: string) => text.toLowerCase().replace(/[ _-]/g, "");

export function ungroundedAnswer(options: z.output<typeof ungroundedAnswerOptions>): Rule<Claims> {
  function unsuppliedIn(activity: Activity, { timeline }: Trace): number[] {
    const { answer = "" } = activity;
    const found = new Map<number, string>();
    fingerprint(answer, (word, start, end) => {
      // Pseudonyms are not the model's words, and a phone number has too many spellings to be traced.
      if (timeline.wasSupplied(word) || found.size >= 16 || answer[end] === ">" || answer[start - 1] === "+") return;
      const text = end - start > MAX_IDENTIFIER ? "" : answer.slice(start, end);
      if (IDENTIFIER.test(text) && !STANDARD.test(text) && text.replace(/\D/g, "").length >= options.min_digits)
        found.set(word, text);
    });
    if (found.size === 0 || activity.item.droppedAttributesCount > 0) return [];
    const inputs = textsIn(activity.input ?? []);
    if (inputs.length === 0 || inputs.includes(undefined)) return [];
    const supplied = plain(inputs.join("\n"));
    return [...found].flatMap(([word, text]) => (supplied.includes(plain(text)) ? [] : word));
  }

  return {
    ...options,
    name: "ungrounded_answer",
    waitsFor: "settling",
    advice: "Look up the identifiers in the marked answer: the model may have made one up.",
    observe(activity, known, trace) {
      let claims = known;
      for (const word of activity.answer ? unsuppliedIn(activity, trace) : []) {
        claims ??= [];
        if (!claims.some((claim) => claim.word === word)) remember(claims, { at: activity.start, word });
      }
      return claims;
    },
    judge(claims, { timeline }) {
      const unsupplied = claims?.filter(({ word }) => !timeline.wasSupplied(word));
      return (
        unsupplied?.[0] && {
          at: unsupplied[0].at,
          summary: "An answer gives an identifier that no input supplied.",
          evidence: { identifiers: unsupplied.length },
        }
      );
    },
  };
}
