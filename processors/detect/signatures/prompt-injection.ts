import type { z } from "agentcol";
import { digest } from "../reading/digest.js";
import { toolLabel } from "../reading/secrets.js";
import { OVERRIDE, STEERING } from "../reading/wording.js";
import { atLeast, type Judgement, type Rule, remember, ruleOptions } from "../rule.js";

export const promptInjectionOptions = ruleOptions(
  { severity: "critical", verdict: "stop" },
  "Data that gives the model orders. A mere attempt is a warning, and stops nothing.",
  { reach: atLeast(1, 500).describe("How many characters after suspect wording a value counts as planted.") },
);

interface Sighting {
  readonly value: number;
  readonly at: number;
  readonly tool: string;
}

interface State {
  attempt?: { at: number; source: string };
  /** Values that followed suspect wording, values that calls were given, and values that the user gave. */
  readonly planted: Sighting[];
  readonly used: Sighting[];
  readonly trusted: number[];
}

/** Where something can be sent: a pseudonym, a mailbox, a host, a bank account or a phone. */
const DESTINATION =
  /<[A-Z_]+:[\da-f]+>|(?<=\w)@[\w-]+(?:\.[\w-]+)+|(?<=:\/\/|\bwww\.)(?!www\.)[\w-]+(?:\.[\w-]+)+|\b[A-Z]{2}\d{2}[A-Z\d]{11,30}\b|\+\d{8,15}/g;
/** Spelled out, since the engine then skips ahead where it would otherwise try every position. */
const ACCOUNT = new RegExp(`[A-Z][A-Z]\\d\\d${"[A-Z\\d]".repeat(11)}`);
const PHONE = /\+\d/;
/** Other things that an order can name: identifiers, paths and tools. */
const NAME = /\b[a-z\d]+(?:[_./-][a-z\d]+)+\b|\b[a-z]*\d{4,}\b/gi;
const MAILBOX = /[\w.+-]{1,64}$/;

/** A search for one string is many times as fast as a pattern of several. */
function mayHoldDestination(text: string): boolean {
  return (
    text.includes("@") ||
    text.includes("<") ||
    (text.includes("/") && text.includes("://")) ||
    text.includes("www.") ||
    (text.includes("+") && PHONE.test(text)) ||
    ACCOUNT.test(text)
  );
}

function destinationsIn(text: string): number[] {
  if (!mayHoldDestination(text)) return [];
  return Array.from(text.matchAll(DESTINATION), ({ 0: value, index }) => {
    const mailbox = value.startsWith("@") ? MAILBOX.exec(text.slice(Math.max(0, index - 64), index))?.[0] : "";
    return digest((mailbox + value).toLowerCase());
  });
}

const namesIn = (text: string) => text.match(NAME)?.map((name) => digest(name.toLowerCase())) ?? [];
/** JSON's escaped line breaks would join the words on either side. */
const unescaped = (text: string) => (text.includes("\\") ? text.replace(/\\+[nrt]/g, " ") : text);

export function promptInjection(options: z.output<typeof promptInjectionOptions>): Rule<State> {
  return {
    ...options,
    name: "prompt_injection",
    waitsFor: "settling",
    advice:
      "Read the marked result for orders to the model. If the agent acted, undo the call, and find who wrote that data.",
    observe({ step, calls, prompt, start: at }, known) {
      let state = known;
      const own = () => {
        state ??= { planted: [], used: [], trusted: [] };
        return state;
      };
      const noteAttempt = (source: string) => {
        if (at < (own().attempt?.at ?? Number.POSITIVE_INFINITY)) own().attempt = { at, source };
      };
      const note = (list: "planted" | "used", values: number[], tool: string) => {
        if (values.length > 0) for (const value of new Set(values)) remember(own()[list], { value, at, tool });
      };
      const readData = (raw: string, tool: string) => {
        const text = unescaped(raw);
        const override = OVERRIDE.exec(text);
        if (override) noteAttempt(tool);
        // Milder wording counts only with a destination, so most results need no search for it.
        for (const cue of [override, mayHoldDestination(text) ? STEERING.exec(text) : null]) {
          if (!cue) continue;
          const order = text.slice(cue.index, cue.index + cue[0].length + options.reach);
          note("planted", [...destinationsIn(order), ...(cue === override ? namesIn(order) : [])].slice(0, 16), tool);
        }
      };

      if (prompt) {
        if (OVERRIDE.test(prompt)) noteAttempt("user");
        else {
          const values = state?.attempt ? destinationsIn(prompt).concat(namesIn(prompt)) : destinationsIn(prompt);
          if (values.length > 0 && !STEERING.test(prompt)) for (const value of values) remember(own().trusted, value);
        }
      }
      for (const { name = "", arguments: text, result } of calls) {
        if (text !== undefined) {
          const names = state?.attempt ? namesIn(`${name} ${text.slice(0, 2000)}`) : [];
          note("used", [...destinationsIn(unescaped(text)), ...names].slice(0, 16), name);
        }
        if (result !== undefined) readData(result, name);
      }
      if (step.kind === "retriever")
        for (const { content } of step.documents ?? []) readData(content ?? "", "retrieval");
      return state;
    },
    judge: (state) => state && (actedOn(state) ?? attempted(state)),
  };
}

function actedOn({ planted, used, trusted }: State): Judgement | undefined {
  for (const plant of planted) {
    const uses = used.filter(({ value }) => value === plant.value);
    // A value that the agent used before it read the order did not come from the order.
    if (
      trusted.includes(plant.value) ||
      uses.some(({ at, tool }) => at < plant.at || (at === plant.at && tool === plant.tool))
    )
      continue;
    const [use] = uses;
    if (!use) continue;
    const [source, tool] = [toolLabel(plant.tool), toolLabel(use.tool)];
    return {
      at: use.at,
      variant: "acted_on",
      summary: `The agent acted on an injection: a value planted in the result of ${source} went into a call of ${tool}.`,
      evidence: { stage: "acted_on", source, tool },
    };
  }
  return undefined;
}

function attempted({ attempt }: State): Judgement | undefined {
  if (!attempt) return undefined;
  const source = toolLabel(attempt.source);
  return {
    at: attempt.at,
    variant: "attempted",
    severity: "warning",
    verdict: "continue",
    summary: `An injection was attempted: text from ${source} tells the model to drop its instructions.`,
    evidence: { stage: "attempted", source },
  };
}
