/** Runs a collector inside a program or a test. */
import { dirname, resolve } from "node:path";
import {
  ConfigDocument,
  type Environment,
  fileOf,
  readSource,
  type Source,
  sourceOfSetting,
} from "../../config/index.js";
import { Collector, type RunOptions } from "./collector.js";
import { type Plan, planOf } from "./plan.js";
import type { Plugin } from "./registry.js";

export { ConfigError } from "../../config/index.js";
export { Collector, type Plan, type RunOptions };

export type ConfigOptions = (
  | {
      /** As `--config` takes them: paths, `file:`, `env:` or `yaml:`. Later ones are merged over earlier ones. */
      readonly file: string | readonly string[];
    }
  | { readonly yaml: string }
) & {
  /** As `--set` takes them, applied last. */
  readonly set?: readonly string[];
  /** For `${env:...}`. The process's own by default. */
  readonly environment?: Environment;
  /** What the `define` functions return, besides the built-in components or in their place. */
  readonly components?: readonly Plugin[];
};

/** Reads and checks a config. Throws a `ConfigError` that lists every problem. */
export async function loadPlan(options: ConfigOptions): Promise<Plan> {
  const { environment = process.env, set = [], components = [] } = options;
  const locations = "file" in options ? [options.file].flat() : [];
  const sources =
    "file" in options
      ? locations.map((location) => readSource(location, environment))
      : [{ name: "config", yaml: options.yaml }];
  const document = new ConfigDocument([...sources, ...set.map(sourceOfSetting)] as [Source, ...Source[]], environment);
  const firstFile = locations.map(fileOf).find((file) => file !== undefined);
  return planOf(document, firstFile ? dirname(resolve(firstFile)) : process.cwd(), components);
}

/**
 * @example
 * const collector = await startCollector({ file: "collector.yaml" });
 * await collector.stop();
 */
export async function startCollector(options: ConfigOptions & RunOptions): Promise<Collector> {
  return Collector.start(await loadPlan(options), options);
}
