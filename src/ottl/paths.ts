/** Which paths and enums each context has, and how keys reach into a path. */
import { suggest } from "../../config/index.js";
import { getAt, withAt } from "./entries.js";
import { OttlError } from "./errors.js";
import { FIELDS, type Field, SEVERITIES, SPAN_KINDS } from "./fields.js";
import type { ContextName, Frame, Operand } from "./frame.js";
import { type Node, walk } from "./syntax.js";
import { expect, storable } from "./values.js";

/** The first words of the paths that each context reaches. */
const ROOTS: Readonly<Record<ContextName, readonly string[]>> = {
  resource: ["resource", "otelcol"],
  scope: ["scope", "resource", "otelcol"],
  span: ["span", "step", "scope", "resource", "otelcol"],
  spanevent: ["spanevent", "span", "step", "scope", "resource", "otelcol"],
  log: ["log", "scope", "resource", "otelcol"],
};
const ALL_ROOTS = new Set(Object.values(ROOTS).flat());

/** The contexts of each signal, widest first. */
export const CONTEXTS = {
  traces: ["resource", "scope", "span", "spanevent"],
  logs: ["resource", "scope", "log"],
} as const;

const numbered = (names: readonly string[], prefix = "") => names.map((name, index) => [prefix + name, index] as const);
const ENUMS = {
  span: new Map([...numbered(SPAN_KINDS), ...numbered(["UNSET", "OK", "ERROR"], "STATUS_CODE_")]),
  log: new Map(numbered(SEVERITIES, "SEVERITY_NUMBER_")),
};

export function enumValue(name: string): number {
  const value = ENUMS.span.get(name) ?? ENUMS.log.get(name);
  if (value !== undefined) return value;
  throw new OttlError(`unknown enum ${name}; ${suggest(name, [...ENUMS.span.keys(), ...ENUMS.log.keys()])}`);
}

const canonical = (name: string) => name.replace(/^instrumentation_scope\b/, "scope");
const rootOf = (name: string) => canonical(name).split(".")[0] as string;

/** The widest of `candidates` in which every path and enum of the trees has a meaning. */
export function inferContext(trees: readonly Node[], candidates: readonly ContextName[]): ContextName {
  let fitting = candidates;
  for (const node of trees.flatMap((tree) => [...walk(tree)])) {
    const root = rootNeededBy(node);
    if (root === undefined) continue;
    fitting = fitting.filter((context) => ROOTS[context].includes(root));
    if (fitting.length > 0) continue;
    const { name } = node as { name: string };
    const meant = candidates.map((context) => `${context}.${name}`).filter((full) => Object.hasOwn(FIELDS, full));
    const roots = new Set(candidates.flatMap((context) => ROOTS[context]));
    const fix = meant.length > 0 ? `write ${meant.join(" or ")}` : suggest(root, [...roots]);
    throw new OttlError(`"${name}" names no context that is available here; ${fix}`);
  }
  return fitting[0] as ContextName;
}

function rootNeededBy(node: Node): string | undefined {
  if (node.type === "path") return rootOf(node.name);
  if (node.type === "call") return node.name === "IsRootSpan" ? "span" : undefined;
  if (node.type !== "symbol") return undefined;
  return (["span", "log"] as const).find((root) => ENUMS[root].has(node.name));
}

export function hasContextName(path: string): boolean {
  return ALL_ROOTS.has(rootOf(path));
}

/** A path that does not start with a context's name belongs to `context`. */
export function compilePath(name: string, keys: readonly Operand[], context: ContextName): Operand {
  const prefix = hasContextName(name) ? "" : `${context}.`;
  const reachable = Object.keys(FIELDS).filter((full) =>
    full.endsWith(".cache") ? rootOf(full) === context : ROOTS[context].includes(rootOf(full)),
  );
  const full = prefix + canonical(name);
  if (!reachable.includes(full)) {
    const known = reachable.flatMap((other) =>
      other.startsWith(prefix) ? [other.slice(prefix.length), other] : other,
    );
    throw new OttlError(`the ${context} context has no path "${name}"; ${suggest(name, [...new Set(known)])}`);
  }
  const field = FIELDS[full] as Field;
  const [first, ...rest] = keys;
  if (!first) return field;
  if (field.at) return indexed(field.at(first), rest);
  if (field.entries) return indexed(entry(field.entries, first), rest, true);
  if (field.indexable) return indexed(field, keys);
  throw new OttlError(`"${name}" is neither a map nor a list, and takes no key`);
}

function entry(entries: NonNullable<Operand["entries"]>, key: Operand): Operand {
  const { constant } = key;
  const name = typeof constant === "string" ? () => constant : (frame: Frame) => expect("string", key.get(frame));
  return {
    get: (frame) => entries(frame).getExact(name(frame)) ?? null,
    set: (frame, datum) => entries(frame).set(name(frame), storable(datum)),
  };
}

function indexed({ get, set }: Operand, keys: readonly Operand[], mayBeAbsent = false): Operand {
  if (keys.length === 0) return { get, set };
  const keysIn = (frame: Frame) => keys.map((key) => key.get(frame));
  return {
    get(frame) {
      const holder = get(frame);
      return holder === null && mayBeAbsent ? null : (getAt(holder, keysIn(frame)) ?? null);
    },
    set: set && ((frame, datum) => set(frame, withAt(get(frame), keysIn(frame), storable(datum)))),
  };
}
