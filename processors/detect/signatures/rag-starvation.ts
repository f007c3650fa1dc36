import type { Signature } from "agentcol";
import { textOf } from "agentcol";

const HEDGE = /(?:not|n['’]t|unable to|no) (?:\w+ ){0,2}(?:find|know|sure|information|results?|documents?)/i;

/** Every retrieval was known to be empty, and an unhedged answer followed. */
export const ragStarvation: Signature<"empty" | "retrieved" | "answer" | "hedge"> = {
  name: "rag_starvation",
  severity: "warning",
  waitsFor: "end",
  observe(step) {
    if (step.kind === "retriever") return step.documents?.length === 0 ? "empty" : "retrieved";
    const answer = step.kind === "llm" ? textOf(step.output) : undefined;
    return answer ? (HEDGE.test(answer) ? "hedge" : "answer") : undefined;
  },
  judge(facts) {
    const retrievals = facts.filter((fact) => fact === "empty").length;
    if (retrievals === 0 || facts.includes("retrieved") || facts.at(-1) !== "answer") return undefined;
    return {
      summary: "The model answered without hedging, though every retrieval was empty.",
      evidence: { retrievals },
    };
  },
};
