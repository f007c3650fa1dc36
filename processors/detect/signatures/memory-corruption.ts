import type { z } from "agentcol";
import { toolLabel } from "../reading/secrets.js";
import { toolNamed } from "../reading/traits.js";
import { type Judgement, type Rule, ruleOptions } from "../rule.js";

export const memoryCorruptionOptions = ruleOptions({ severity: "error" }, "Invalid JSON was written to memory.", {});

export function memoryCorruption(options: z.output<typeof memoryCorruptionOptions>): Rule<Judgement> {
  return {
    ...options,
    name: "memory_corruption",
    waitsFor: "nothing",
    advice: "Repair or delete the record before it is read back, and validate what the model writes.",
    observe({ step, calls, failed, start: at }, known) {
      if (known || failed) return known;
      const call = calls.find(
        ({ name, arguments: text }) => name && text && toolNamed(name).writesMemory && isCorrupt(text),
      );
      if (!call && !(step.kind === "memory" && isCorrupt(step.inputValue ?? ""))) return undefined;
      const evidence = { tool: call?.name ? toolLabel(call.name) : null };
      return { at, summary: "Invalid JSON was written to the agent's memory.", evidence };
    },
    judge: (finding) => finding,
  };
}

const LOOKS_LIKE_JSON = /^\s*(?:\{\s*(?:["'{]|\w+\s*:)|\[\s*["'{[])/;
const CUT_MARK = /(?:\.\.\.|…|truncated\W{0,3})\s*$/i;
/** What redaction leaves where a bare number stood. */
const REDACTED = /<[A-Z_]+(?::[\da-f]+)?>|\[REDACTED\w*\]|__REDACTED__|\*{3,}/g;
const MAX_DEPTH = 8;

/** Whether the text, or a string inside it, was meant as JSON and is not. */
function isCorrupt(text: string, depth = 0): boolean {
  if (!LOOKS_LIKE_JSON.test(text) || CUT_MARK.test(text)) return false;
  const json = text.replace(REDACTED, "0");
  try {
    return holdsCorrupt(JSON.parse(json), depth);
  } catch (error) {
    // A length limit cuts an attribute, never a string inside one that is whole.
    return depth > 0 || !endsEarly(json, error as SyntaxError);
  }
}

function holdsCorrupt(value: unknown, depth: number): boolean {
  if (typeof value === "string") return isCorrupt(value, depth + 1);
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return false;
  return Object.values(value).some((inner) => holdsCorrupt(inner, depth + 1));
}

/** Whether the parser found no fault before the text ran out. */
function endsEarly(json: string, { message }: SyntaxError): boolean {
  const position = /in JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(message)?.[1];
  return message === "Unexpected end of JSON input" || Number(position) >= json.length;
}
