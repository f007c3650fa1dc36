import type { Command } from "commander";

export interface ConfigFlags {
  readonly config: string[];
  readonly set: string[];
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** Adds `--config` and `--set`. Give `configOptionsOf` of the parsed flags to `loadPlan`. */
export function withConfigFlags(command: Command): Command {
  return command
    .requiredOption("--config <file>", "a YAML file, env:NAME or yaml:TEXT; repeat it to merge several", collect)
    .option("--set <key=value>", "set one value last, such as processors.batch.timeout=2s", collect, []);
}

export function configOptionsOf({ config, set }: ConfigFlags): { file: string[]; set: string[] } {
  return { file: config, set };
}
