/** Runs a collector inside a program or a test. */
import { readFile } from "node:fs/promises";
import { ConfigDocument, type Environment } from "../../config/index.js";
import { describeError, SetupError } from "../component/index.js";
import { Collector, type RunOptions } from "./collector.js";
import { type Plan, planOf } from "./plan.js";
import { type Plugin, Registry } from "./registry.js";

export { ConfigError } from "../../config/index.js";
export { Collector, type Plan, type RunOptions };

export type ConfigOptions = ({ readonly file: string } | { readonly yaml: string }) & {
  /** For `${env:...}`. The process's own by default. */
  readonly environment?: Environment;
  /** Components besides the built-in ones, or in their place. */
  readonly components?: readonly Plugin[];
};

/** Reads and checks a config. Throws a `ConfigError` that lists every problem. */
export async function loadPlan(options: ConfigOptions): Promise<Plan> {
  const [name, yaml] = "file" in options ? [options.file, await readConfig(options.file)] : ["config", options.yaml];
  return planOf(new ConfigDocument(name, yaml, options.environment ?? process.env), new Registry(options.components));
}

/**
 * @example
 * const collector = await startCollector({ file: "collector.yaml" });
 * await collector.stop();
 */
export async function startCollector(options: ConfigOptions & RunOptions): Promise<Collector> {
  return Collector.start(await loadPlan(options), options);
}

function readConfig(file: string): Promise<string> {
  return readFile(file, "utf8").catch((error) => {
    throw new SetupError(`cannot read the config: ${describeError(error)}`);
  });
}
