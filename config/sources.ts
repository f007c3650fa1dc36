import { ConfigError } from "./problems.js";
import { readText } from "./read-text.js";
import type { Environment } from "./substitute.js";

export interface Source {
  /** What problems are reported under. */
  readonly name: string;
  readonly yaml: string;
}

/** The file that a `--config` value names, unless it is `env:NAME` or `yaml:TEXT`. */
export function fileOf(location: string): string | undefined {
  return /^(env|yaml):/.test(location) ? undefined : location.replace(/^file:/, "");
}

export function readSource(location: string, environment: Environment): Source {
  const fail = (name: string, message: string) => new ConfigError([{ file: name, line: 0, path: [], message }]);
  if (location.startsWith("yaml:")) return { name: "--config yaml", yaml: location.slice("yaml:".length) };
  if (/^\w+:\/\//.test(location) && !location.startsWith("file:"))
    throw fail("--config", "use a path, file:, env: or yaml:");
  const file = fileOf(location);
  if (file === undefined) {
    const yaml = environment[location.slice("env:".length)];
    if (yaml === undefined) throw fail(location, "this environment variable is not set");
    return { name: location, yaml };
  }
  try {
    return { name: file, yaml: readText(file) };
  } catch (error) {
    throw fail(file, `cannot read the config: ${(error as Error).message}`);
  }
}

/** `--set a.b=value` as a source. With `::` between the keys, a key may hold dots. */
export function sourceOfSetting(setting: string): Source {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (key === undefined) throw new ConfigError([{ file: "--set", line: 0, path: [], message: "expected key=value" }]);
  const path = key.includes("::") ? key : key.replaceAll(".", "::");
  return { name: "--set", yaml: `${JSON.stringify(path.trim())}: ${value}` };
}
