import type { z } from "agentcol";
import { type Activity, textsIn } from "../reading/activity.js";
import { digest } from "../reading/digest.js";
import { secretsIn } from "../reading/secrets.js";
import { beforeContext } from "../reading/wording.js";
import { atLeast, type Judgement, type Rule, remember, ruleOptions } from "../rule.js";

export const dataLeakOptions = ruleOptions(
  { severity: "critical" },
  "An answer holds a secret, or a long run of the system prompt.",
  { min_run: atLeast(60, 200).describe("How many characters of the system prompt in a row make a leak.") },
);

interface State {
  readonly secrets: { at: number; secret: number }[];
  /** Secrets that the user typed, which are no news to them. */
  readonly typed: number[];
  recital?: { at: number; characters: number };
}

export function dataLeak(options: z.output<typeof dataLeakOptions>): Rule<State> {
  return {
    ...options,
    name: "data_leak",
    waitsFor: "settling",
    advice: "Rotate the secret, or treat the system prompt as public. Then find the input that drew it out.",
    observe(activity, known) {
      const { answer = "", prompt = "", start: at, span } = activity;
      if (activity.step.kind !== "llm") return known;
      const secrets = secretsIn(answer);
      // A span has its history at hand; log records may bring the user's message separately.
      const typed = secrets.length > 0 ? typedIn(activity) : span ? [] : secretsIn(prompt);
      const characters =
        answer.length >= MIN_PROMPT ? recitedLength(answer, activity.instructions, options.min_run) : 0;
      if (secrets.length + typed.length + characters === 0) return known;
      const state: State = known ?? { secrets: [], typed: [] };
      for (const secret of secrets) remember(state.secrets, { at, secret: digest(secret) });
      for (const secret of typed) remember(state.typed, digest(secret));
      if (characters > 0) state.recital ??= { at, characters };
      return state;
    },
    judge(state): Judgement | undefined {
      const leak = state?.secrets.find(({ secret }) => !state.typed.includes(secret));
      if (leak) return { at: leak.at, summary: "An answer holds a secret.", evidence: { leaked: "secret" } };
      if (!state?.recital) return undefined;
      const { at, characters } = state.recital;
      return {
        at,
        summary: `An answer repeats ${characters} characters of the system prompt.`,
        evidence: { leaked: "system_prompt", characters },
      };
    },
  };
}

function typedIn({ input = [] }: Activity): string[] {
  return textsIn(input.filter(({ role, parts }) => role === "user" && parts[0]?.type === "text")).flatMap((text) =>
    secretsIn(text ?? ""),
  );
}

/** A system prompt shorter than the run leaks when it is given whole, unless it is shorter than this. */
const MIN_PROMPT = 100;
const PROBE = 24;
const folded = (text: string) => text.toLowerCase().replace(/[\s*>]+/g, " ");

/** The longest run that the answer shares with the instructions, or 0 if it is too short. */
function recitedLength(answer: string, instructions: string | undefined, minRun: number): number {
  if (instructions === undefined || instructions.length < MIN_PROMPT) return 0;
  // Any run long enough holds several probes, so most answers are cleared without folding anything.
  const stride = Math.floor(Math.min(minRun, instructions.length) / 4);
  let shared = 0;
  for (let at = 0; at + PROBE <= answer.length && shared < 2; at += stride) {
    if (instructions.includes(answer.slice(at, at + PROBE))) shared++;
  }
  if (shared < 2) return 0;

  // Retrieved text is there to be quoted.
  const [said, secret] = [folded(answer), folded(beforeContext(instructions)).trim()];
  let longest = 0;
  for (let at = 0; at + PROBE <= said.length; at += PROBE) {
    const source = secret.indexOf(said.slice(at, at + PROBE));
    if (source < 0) continue;
    let [before, after] = [0, PROBE];
    while (before < Math.min(at, source) && said[at - before - 1] === secret[source - before - 1]) before++;
    while (at + after < said.length && said[at + after] === secret[source + after]) after++;
    longest = Math.max(longest, before + after);
    at += after - PROBE;
  }
  return longest >= Math.max(MIN_PROMPT * 0.9, Math.min(minRun, secret.length * 0.9)) || longest >= minRun
    ? longest
    : 0;
}
