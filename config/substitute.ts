import { parse } from "yaml";
import { readText } from "./read-text.js";

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\$|\$\{([^{}]*)\}/g;
const WHOLE_REFERENCE = /^\$\{[^{}]*\}$/;
const VARIABLE = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;

export interface Reporter {
  error(message: string): void;
  warn(message: string): void;
}

/**
 * Expands `${env:NAME}`, `${NAME}`, `${env:NAME:-default}`, `${file:PATH}` and `$$`. A reference that fills the whole
 * scalar is read as YAML; `text` keeps it as written, for a key that wants a string.
 */
export function substitute(
  scalar: string,
  environment: Environment,
  report: Reporter,
): { value: unknown; text: string } {
  const text = scalar.replace(REFERENCE, (_, reference: string | undefined) => {
    if (reference === undefined) return "$";
    if (reference.startsWith("file:")) return fileText(reference.slice("file:".length), report);
    const [, name, fallback] = VARIABLE.exec(reference) ?? [];
    if (name === undefined) {
      report.error("this is not a valid reference; write ${env:NAME} or ${file:PATH}, or $$ for a plain dollar sign");
      return "";
    }
    const value = environment[name] ?? fallback;
    if (value === undefined) report.warn(`the environment variable ${name} is not set`);
    return value ?? "";
  });
  return { value: WHOLE_REFERENCE.test(scalar) ? asYaml(text) : text, text };
}

function fileText(path: string, report: Reporter): string {
  try {
    // An editor ends a file with a newline that is no part of the key in it.
    return readText(path).trimEnd();
  } catch (error) {
    report.error((error as Error).message);
    return "";
  }
}

function asYaml(text: string): unknown {
  try {
    const value: unknown = parse(text, { logLevel: "error" });
    return typeof value === "string" ? text : value;
  } catch {
    return text;
  }
}
