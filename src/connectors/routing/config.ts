import { z } from "zod";
import { OttlError } from "../../ottl/errors.js";
import type { ContextName } from "../../ottl/frame.js";
import { contextOf, type Source, treesOf } from "../../ottl/groups.js";
import { CONTEXTS, hasContextName } from "../../ottl/paths.js";
import { compileCondition, compileStatement } from "../../ottl/rules.js";
import { checked, errorMode } from "../../ottl/schema.js";
import { parseCondition, walk } from "../../ottl/syntax.js";

const entry = z.strictObject({
  context: z
    .enum(["resource", "span", "log", "request"])
    .optional()
    .describe("What is matched. Without it, the context that the paths name, or else `resource`."),
  condition: z.string().optional().describe("An OTTL condition."),
  statement: z
    .string()
    .optional()
    .describe("`route() where ...`, or an editor with a `where`, which also edits what it routes."),
  action: z
    .enum(["move", "copy"])
    .default("move")
    .describe("With `copy`, what matches also goes on to the routes below."),
  pipelines: z.array(z.string()).min(1).describe("Where what matches goes."),
});
export type Entry = z.output<typeof entry>;

export type Match =
  | { readonly kind: "request"; readonly header: string; readonly value: string; readonly equal: boolean }
  | (Omit<Source, "path"> & { readonly context: ContextName });

/** How an entry of the table matches. Throws `OttlError`. */
export function matchOf({ context, condition, statement, pipelines }: Entry): Match {
  if (Boolean(condition) === Boolean(statement)) throw new OttlError("give either a condition or a statement");
  if (context === "request") return requestMatch(condition ?? "true");
  // `route()` edits nothing. Spaces take its place, so that columns stay right.
  const where =
    condition ||
    statement?.replace(/^\s*route\(\s*\)\s*(where\b|$)/, (head, more) => (more ? " ".repeat(head.length) : "true"));
  const source = { kind: where === statement ? "statement" : "condition", text: where as string } as const;
  const signals = new Set(pipelines.map((id) => id.split("/")[0]));
  const nodes = treesOf(source).flatMap((tree) => [...walk(tree)]);
  const isBare = nodes.some((node) => node.type === "path" && !hasContextName(node.name));
  const found = context ?? (isBare ? "resource" : contextOf([source], signals.has("logs") ? "logs" : "traces"));
  for (const signal of signals) {
    const available: readonly string[] = signal === "traces" || signal === "logs" ? CONTEXTS[signal] : ["resource"];
    if (!available.includes(found)) throw new OttlError(`the ${found} context cannot route to a ${signal} pipeline`);
  }
  return { ...source, context: found };
}

function requestMatch(condition: string): Match {
  const node = parseCondition(condition);
  if (node.type === "comparison" && (node.operator === "==" || node.operator === "!=")) {
    const { left, right } = node;
    const [key] = left.type === "path" && left.name === "request" && left.keys.length === 1 ? left.keys : [];
    const [header, value] = [key, right].map((part) => part?.type === "literal" && part.value);
    if (typeof header === "string" && typeof value === "string")
      return { kind: "request", header, value, equal: node.operator === "==" };
  }
  throw new OttlError('the request context takes one condition, such as request["X-Tenant"] == "acme"');
}

function check(given: Entry, issues: z.RefinementCtx): void {
  checked(issues, given.condition ? ["condition"] : given.statement ? ["statement"] : [], () => {
    const match = matchOf(given);
    if (match.kind !== "request")
      (match.kind === "condition" ? compileCondition : compileStatement)(match.text, match.context);
  });
}

export const config = z.strictObject({
  table: z.array(entry.superRefine(check)).min(1, "list at least one route").describe("The routes, tried in order."),
  default_pipelines: z
    .array(z.string())
    .default([])
    .describe("Where what no route moved goes. Without any, it is dropped."),
  error_mode: errorMode
    .default("ignore")
    .describe(
      "When a route fails on an item: `ignore` logs it and tries the next, `silent` only tries the next, `propagate` drops the item.",
    ),
});
