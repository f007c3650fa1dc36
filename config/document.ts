import { z } from "zod";
import { ConfigError, type Path, type Problem, suggest } from "./problems.js";
import type { Source } from "./sources.js";
import type { Environment } from "./substitute.js";
import { descend, type Findings, merge, plainValue, readTree, type Tree } from "./tree.js";

const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: "a map of keys",
  record: "a map of keys",
  array: "a list",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

/** A config being checked. Problems gather here, so that all are reported at once. */
export class ConfigDocument implements Findings {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly hints: Problem[] = [];
  /** All the sources merged, with their references expanded. It can be sent to a worker thread. */
  readonly tree: Tree;

  constructor(sources: readonly [Source, ...Source[]] | Tree, environment: Environment = {}) {
    this.tree =
      "kind" in sources
        ? sources
        : sources.map(({ name, yaml }) => readTree(name, yaml, environment, this)).reduce(merge);
  }

  /** The value at `path`, unchecked. */
  valueAt(path: Path): unknown {
    const { node, depth } = descend(this.tree, path);
    const within = (value: unknown, key: PropertyKey) =>
      (value as Record<PropertyKey, unknown> | null | undefined)?.[key];
    return depth < path.length && node.kind !== "scalar"
      ? undefined
      : path.slice(depth).reduce(within, plainValue(node));
  }

  report(path: Path, message: string, level: keyof Findings = "errors"): void {
    const { file, line } = descend(this.tree, path).node;
    this[level].push({ file, line, path, message });
  }

  /**
   * The value at `path` as `schema` reads it, or nothing if it has problems. As in the Collector,
   * a key with no value stands for its defaults, and a key that wants text gets it as it was written.
   */
  parse<T extends z.ZodType>(path: Path, schema: T): z.output<T> | undefined {
    const holder = { value: this.valueAt(path) ?? null };
    const knownKeys = new Map<unknown, string[]>();
    const adjusted = new Set<string>();
    for (;;) {
      const result = schema.safeParse(holder.value, { error: (issue) => describe(issue, knownKeys) });
      if (result.success) return result.data;
      const issues = result.error.issues.flatMap(meant);
      if (issues.filter((issue) => this.adjust(holder, path, issue, adjusted)).length > 0) continue;
      for (const issue of issues) {
        const at = [...path, ...issue.path];
        if (issue.code !== "unrecognized_keys") this.report(at, issue.message);
        else
          for (const key of issue.keys)
            this.report([...at, key], `unknown key; ${suggest(key, knownKeys.get(issue.keys) ?? [])}`);
      }
      return undefined;
    }
  }

  throwIfInvalid(): void {
    if (this.errors.length > 0) throw new ConfigError([...this.hints, ...this.errors]);
  }

  /** Rereads the scalar behind a type mismatch in the way that the schema wants, once. */
  private adjust(holder: { value: unknown }, base: Path, issue: z.core.$ZodIssue, adjusted: Set<string>): boolean {
    const { node, depth } = descend(this.tree, [...base, ...issue.path]);
    const absent = depth < base.length;
    if (node.kind !== "scalar" && !absent) return false;
    const path = issue.path.slice(0, Math.max(0, depth - base.length));
    const expected = issue.code === "invalid_type" ? issue.expected : undefined;
    const scalar = node.kind === "scalar" && !absent ? node : { value: null, text: undefined };
    let replacement: unknown;
    if (expected === "string" && scalar.text !== undefined) replacement = scalar.text;
    else if (scalar.value !== null || path.length < issue.path.length) return false;
    else if (expected === "object" || expected === "record") replacement = {};

    const name = JSON.stringify(path);
    if (adjusted.has(name)) return false;
    adjusted.add(name);
    const keys = ["value", ...path];
    const last = keys.pop() as PropertyKey;
    const parent = keys.reduce((value: unknown, key) => (value as Record<PropertyKey, unknown>)[key], holder);
    (parent as Record<PropertyKey, unknown>)[last] = replacement;
    return true;
  }
}

/** Of a union's options, the one of the given value's own type is the one that was meant. */
function meant(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const [only, ...others] = issue.errors.filter(
    (option) => !option.some(({ code, path }) => code === "invalid_type" && path.length === 0),
  );
  if (!only || others.length > 0) return [issue];
  return only.flatMap(meant).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

function describe(issue: z.core.$ZodRawIssue, knownKeys: Map<unknown, string[]>): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      if (issue.inst instanceof z.ZodObject) knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      return undefined;
    case "invalid_type":
      return `${issue.input === undefined ? "missing; it takes" : "expected"} ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return choice(issue.input, issue.values);
    case "invalid_union": {
      if (!(issue.inst instanceof z.ZodDiscriminatedUnion)) return undefined;
      const { discriminator } = issue.inst.def;
      const allowed = issue.inst._zod.propValues?.[discriminator] ?? [];
      return choice((issue.input as Record<string, unknown>)[discriminator], [...allowed]);
    }
    default:
      return undefined;
  }
}

function choice(given: unknown, allowed: readonly unknown[]): string {
  const names = allowed.map(String);
  return given === undefined
    ? `missing; use one of: ${names.join(", ")}`
    : `not a valid choice; ${suggest(String(given), names)}`;
}
