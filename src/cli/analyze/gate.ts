import { z } from "zod";
import { readText, suggest } from "../../../config/index.js";
import { describeError, SetupError, SIGNATURE_NAMES } from "../../component/index.js";
import type { Plan } from "../../service/index.js";
import type { PerTrace, Report } from "./report.js";

const ANY = "any";
const MEASURES = ["steps", "prompt_tokens", "cost"] as const;
const amount = z.number().nonnegative();
const baselineReport = z.object({
  version: z.literal(1),
  per_trace: z.object({ steps: amount.positive(), prompt_tokens: amount, cost: amount }),
});

export interface GateOptions {
  readonly failOn: readonly string[];
  readonly baseline?: string;
  /** In percent. */
  readonly maxGrowth: number;
}

/** What makes a report fail. It checks its options at once, so that a mistake does not wait for a long run. */
export class Gate {
  private readonly baseline: PerTrace | undefined;

  constructor(
    private readonly options: GateOptions,
    { plugins }: Plan,
  ) {
    const known = [ANY, ...SIGNATURE_NAMES, ...plugins.signatures.map(({ name }) => name)];
    const unknown = options.failOn.find((name) => !known.includes(name));
    if (unknown !== undefined)
      throw new SetupError(`--fail-on: no signature is named "${unknown}"; ${suggest(unknown, known)}`);
    this.baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  }

  failuresOf({ signatures, per_trace }: Report): string[] {
    const { failOn, maxGrowth } = this.options;
    const failures = Object.entries(signatures)
      .filter(([name]) => failOn.includes(name) || failOn.includes(ANY))
      .map(([name, { alerts }]) => `${name} was found ${alerts === 1 ? "once" : `${alerts} times`}`);
    for (const measure of MEASURES) {
      const [before = 0, now] = [this.baseline?.[measure], per_trace[measure]];
      if (before === 0) continue;
      const growth = Number((100 * (now / before - 1)).toFixed(6));
      const name = `${measure} a trace`;
      const change = `from ${Number(before.toPrecision(4))} to ${Number(now.toPrecision(4))}`;
      if (growth > maxGrowth)
        failures.push(`${name} grew by ${growth.toFixed(1)}%, ${change}; ${maxGrowth}% is allowed`);
      // Broken instrumentation, or a model with no price, must not pass as a saving.
      if (now === 0) failures.push(`${name} could not be measured, although the baseline has it`);
    }
    return failures;
  }
}

function readBaseline(path: string): PerTrace {
  try {
    return baselineReport.parse(JSON.parse(readText(path))).per_trace;
  } catch (error) {
    const isContent = error instanceof z.ZodError || error instanceof SyntaxError;
    const cause = isContent
      ? 'it must be what "agentcol analyze --json" printed for agent traces'
      : describeError(error);
    throw new SetupError(`cannot use the baseline ${path}: ${cause}`);
  }
}
