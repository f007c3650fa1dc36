import { duration, type z } from "agentcol";
import { LRUCache } from "lru-cache";
import { digest, fingerprint } from "../reading/digest.js";
import { atLeast, type Rule, ruleOptions } from "../rule.js";

export const promptCacheMissOptions = ruleOptions(
  { severity: "warning" },
  "A long prompt that was hitting the provider's cache has stopped.",
  {
    min_tokens: atLeast(1, 1024).describe("Shorter prompts are not cached, and are ignored."),
    misses: atLeast(1, 3).describe("Misses in a row within one trace."),
    misses_across_traces: atLeast(1, 10)
      .refine((count) => count <= 30, "at most 30")
      .describe("Misses in a row over all traces with that prompt."),
    cache_lifetime: duration.prefault("5m").describe("A miss after a longer pause is expected."),
  },
);
type Options = z.output<typeof promptCacheMissOptions>;

interface Use {
  readonly at: number;
  readonly trace: number;
  readonly hit: boolean;
  readonly tokens: number;
}

/** The newest uses of one prompt by one service and model, in order. */
interface History {
  readonly uses: Use[];
  /** The trace that reports the present run of misses across traces, so that the others need not. */
  reporter?: number;
}

const MAX_PROMPTS = 2000;
const MAX_USES = 64;
const PROMPTS_PER_TRACE = 4;
/** A prompt is known by its start, less timestamps: putting one there is the usual way to break a cache. */
const PREFIX = 300;

export function promptCacheMiss(options: Options): Rule<History[]> {
  const histories = new LRUCache<string, History>({ max: MAX_PROMPTS });
  return {
    ...options,
    name: "prompt_cache_miss",
    waitsFor: "settling",
    advice:
      "Compare the start of the prompt with an earlier call's: a timestamp, or tools in a new order, breaks the cache.",
    observe(activity, known, trace) {
      const { step, span, start: at } = activity;
      const { input: tokens = 0, cacheRead } = (span && step.kind === "llm" && step.usage) || {};
      if (cacheRead === undefined || tokens < options.min_tokens) return known;
      const key = `${digest(`${trace.service} ${step.model}`)} ${fingerprint(activity.instructions?.slice(0, PREFIX) ?? "")}`;
      const history = histories.get(key) ?? { uses: [] };
      histories.set(key, history);
      const { uses } = history;
      uses.splice(uses.findLastIndex((use) => use.at <= at) + 1, 0, {
        at,
        trace: digest(trace.id),
        hit: cacheRead > 0,
        tokens,
      });
      // The last hits are what makes a miss news, so a long run of misses does not push them out.
      if (uses.length > MAX_USES) uses.splice(uses.slice(2).some(({ hit }) => hit) ? 0 : MAX_USES / 2, 1);
      if (uses.at(-1)?.hit) history.reporter = undefined;
      return known?.includes(history) ? known : [...(known ?? []).slice(1 - PROMPTS_PER_TRACE), history];
    },
    judge(known, trace) {
      for (const history of known ?? []) {
        const own = digest(trace.id);
        const within = missesAfterHits(
          history.uses.filter((use) => use.trace === own),
          1,
          options,
        );
        const across = missesAfterHits(history.uses, 2, options);
        if (across.length >= options.misses_across_traces && across.some((use) => use.trace === own))
          history.reporter ??= own;
        const reports = history.reporter === own && across.length >= options.misses_across_traces;
        const misses = within.length >= options.misses ? within : reports ? across : [];
        const last = misses.slice(0, reports ? undefined : options.misses).findLast((use) => use.trace === own);
        if (!last) continue;
        return {
          at: last.at,
          summary: `A prompt that was cached missed the cache ${misses.length} times in a row.`,
          evidence: { misses: misses.length, input_tokens: last.tokens },
        };
      }
      return undefined;
    },
  };
}

/** The misses that the uses end with, less those where the cache had had time to lapse. */
function missesAfterHits(uses: readonly Use[], minHits: number, { cache_lifetime }: Options): Use[] {
  const from = uses.findLastIndex(({ hit }) => hit) + 1;
  if (from === uses.length || uses.filter(({ hit }) => hit).length < minHits) return [];
  return uses.filter(({ at }, index) => {
    const pause = at - (uses[index - 1]?.at ?? at);
    return index >= from && pause > 0 && pause < cache_lifetime;
  });
}
