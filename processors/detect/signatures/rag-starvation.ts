import { type RetrievedDocument, z } from "agentcol";
import type { Activity } from "../reading/activity.js";
import { UNKNOWN } from "../reading/digest.js";
import { Trait } from "../reading/traits.js";
import { hasEmptyContext, isHedged } from "../reading/wording.js";
import { type Rule, remember, ruleOptions } from "../rule.js";
import { Call } from "../state/timeline.js";

export const ragStarvationOptions = ruleOptions(
  { severity: "warning" },
  "Every retrieval was empty, and the model answered without hedging.",
  {
    min_score: z.number().optional().describe("Documents that score less count as not found."),
    search_tools: z.array(z.string()).default([]).describe("Tools that retrieve, though their names do not say so."),
    hedges: z.array(z.string().min(1)).default([]).describe("More phrases that admit not knowing, in any language."),
  },
);

interface State {
  /** Retriever steps that found nothing, and when the last of them started. */
  empty: number;
  emptyAt: number;
  /** Whether one found something, or may have. */
  found: boolean;
  /** The keys of the model calls that hedged. */
  hedged: number[];
}

export function ragStarvation(options: z.output<typeof ragStarvationOptions>): Rule<State> {
  const { min_score = Number.NEGATIVE_INFINITY, search_tools } = options;
  const hedges = options.hedges.map((phrase) => phrase.toLowerCase());
  const isWeak = ({ score }: RetrievedDocument) => score !== undefined && score < min_score;
  const hedgesIn = (answer: string) => isHedged(answer) || hedges.some((hedge) => answer.toLowerCase().includes(hedge));
  const isSearch = (call: Call) => call.is(Trait.SEARCHES) || search_tools.includes(call.tool);
  const fresh = (): State => ({ empty: 0, emptyAt: 0, found: false, hedged: [] });

  return {
    ...options,
    name: "rag_starvation",
    waitsFor: "end",
    advice:
      "Check that the index holds documents for this query, and that the prompt allows the model to say it does not know.",
    observe(activity, known) {
      const { step, answer, start } = activity;
      let state = known;
      if (state?.found) return state;
      if (step.kind === "retriever" || (answer && wasGivenNoContext(activity))) {
        state ??= fresh();
        state.found = step.kind === "retriever" && (activity.failed || !step.documents?.every(isWeak));
        if (step.kind === "retriever" || state.empty === 0) state.empty++;
        state.emptyAt = Math.max(state.emptyAt, start);
      }
      if (answer && hedgesIn(answer)) {
        state ??= fresh();
        remember(state.hedged, activity.key);
      }
      return state;
    },
    judge(state, { timeline }) {
      if (state?.found || timeline.truncated) return undefined;
      const { actions } = timeline;
      const searches = actions.filter((action) => action instanceof Call && isSearch(action));
      const retrievals = Math.max(searches.length, state?.empty ?? 0);
      // A search tool that wraps a retriever is judged by the retriever's documents.
      const isEmpty = (search: (typeof searches)[number]) =>
        search.is(Trait.EMPTY) ||
        (state !== undefined && search.start <= state.emptyAt && state.empty >= searches.length);
      if (retrievals === 0 || !searches.every(isEmpty)) return undefined;

      const since = Math.max(state?.emptyAt ?? 0, searches.at(-1)?.start ?? 0);
      const next = actions.find((action) => action.start >= since && (action.is(Trait.ANSWERS) || bringsData(action)));
      if (!next?.is(Trait.ANSWERS) || state?.hedged.includes(next.key)) return undefined;
      return {
        at: next.start,
        summary: "The model answered without hedging, though every retrieval was empty.",
        evidence: { retrievals },
      };
    },
  };
}

/** Some libraries make no span for a retriever, and all that shows is a prompt's context with nothing in it. */
function wasGivenNoContext(activity: Activity): boolean {
  const { prompt, latest } = activity;
  if (prompt === undefined || latest[0]?.role === "assistant") return false;
  return hasEmptyContext(prompt) || (prompt.length < 500 && hasEmptyContext(activity.instructions ?? ""));
}

/** After empty searches, an agent may get its facts from another tool. */
function bringsData(action: { is(trait: number): boolean }): boolean {
  if (!(action instanceof Call) || action.is(Trait.FAILED | Trait.EMPTY | Trait.SEARCHES)) return false;
  return action.result === UNKNOWN || action.is(Trait.LONG);
}
