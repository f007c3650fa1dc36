import { type Command, InvalidArgumentError } from "commander";
import { type ConfigFlags, configOptionsOf, withConfigFlags } from "../config-options.js";

/** Exit code 1 is for input that cannot be read. */
const GATE_FAILED = 2;

interface Flags extends Partial<ConfigFlags> {
  readonly json: boolean;
  readonly failOn: string[];
  readonly baseline?: string;
  readonly maxGrowth: number;
}

function percent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError("Expected a percentage, such as 10.");
  return Number.parseFloat(text);
}

const addNames = (names: string, earlier: string[]) => [...earlier, ...names.split(",").map((name) => name.trim())];

export default function (program: Command): void {
  const command = withConfigFlags(program.command("analyze"));
  command.options.find(({ long }) => long === "--config")?.makeOptionMandatory(false);
  command
    .description("report the failures, personal data and cost in saved OTLP")
    .argument("<file...>", "OTLP in protobuf, JSON or JSON lines, plain or gzipped; a folder; or - for standard input")
    .option("--json", "print the report as JSON", false)
    .option("--fail-on <signatures>", 'exit with 2 if one of these is found: names with commas, or "any"', addNames, [])
    .option("--baseline <file>", "exit with 2 if steps, prompt tokens or cost a trace grew since this --json report")
    .option("--max-growth <percent>", "the growth that --baseline allows", percent, 10)
    .action(async (paths: string[], { config, set = [], ...flags }: Flags) => {
      const { analyze } = await import("../analyze/index.js");
      if (!config && set.length > 0) command.error("error: --set needs --config");
      const passed = await analyze(paths, { ...flags, config: config && configOptionsOf({ config, set }) });
      if (!passed) process.exitCode = GATE_FAILED;
    });
}
