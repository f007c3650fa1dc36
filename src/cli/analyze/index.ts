import { SingleBar } from "cli-progress";
import type { ConfigOptions } from "../../service/index.js";
import { tuneMemory } from "../../service/tune-memory.js";
import { Analysis } from "./analysis.js";
import { Gate, type GateOptions } from "./gate.js";
import { Inputs } from "./inputs.js";
import { analysisPlan } from "./plan.js";
import { toText } from "./text.js";

export interface AnalyzeOptions extends GateOptions {
  readonly config: ConfigOptions | undefined;
  readonly json: boolean;
}

/** Prints the report, and says whether it passed the gate. */
export async function analyze(paths: readonly string[], options: AnalyzeOptions): Promise<boolean> {
  tuneMemory();
  const plan = await analysisPlan(options.config);
  const gate = new Gate(options, plan);
  const inputs = await Inputs.find(paths);
  // It draws on standard error, and only at a terminal.
  const bar = new SingleBar({
    format: inputs.bytes > 0 ? "{bar} {percentage}% · {value} of {total} MB · {eta_formatted} left" : "{value} MB read",
    formatValue: (value, _, type) => String(type === "value" || type === "total" ? Math.round(value / 1e6) : value),
    clearOnComplete: true,
    etaBuffer: 1000,
    linewrap: true,
  });
  bar.start(inputs.bytes, 0);
  const report = await new Analysis(plan).run(inputs, (bytes) => bar.increment(bytes)).finally(() => bar.stop());
  const failures = gate.failuresOf(report);
  console.log(options.json ? JSON.stringify({ ...report, failures }, null, 2) : toText(report));
  for (const failure of failures) console.error(`failed: ${failure}`);
  return failures.length === 0;
}
