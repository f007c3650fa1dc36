import { parse } from "yaml";

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\$|\$\{([^{}]*)\}/g;
const WHOLE_REFERENCE = /^\$\{[^{}]*\}$/;
const VARIABLE = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;

export interface Reporter {
  error(message: string): void;
  warn(message: string): void;
}

/**
 * Expands `${env:NAME}`, `${NAME}`, `${env:NAME:-default}` and `$$`. A reference that fills the whole
 * scalar is read as YAML; `text` keeps it as written, for a key that wants a string.
 */
export function substitute(
  scalar: string,
  environment: Environment,
  report: Reporter,
): { value: unknown; text: string } {
  const text = scalar.replace(REFERENCE, (_, reference: string | undefined) => {
    if (reference === undefined) return "$";
    const [, name, fallback] = VARIABLE.exec(reference) ?? [];
    if (name === undefined) {
      report.error("this is not a valid reference; write ${env:NAME}, or $$ for a plain dollar sign");
      return "";
    }
    const value = environment[name] ?? fallback;
    if (value === undefined) report.warn(`the environment variable ${name} is not set`);
    return value ?? "";
  });
  return { value: WHOLE_REFERENCE.test(scalar) ? asYaml(text) : text, text };
}

function asYaml(text: string): unknown {
  try {
    const value: unknown = parse(text, { logLevel: "error" });
    return typeof value === "string" ? text : value;
  } catch {
    return text;
  }
}
