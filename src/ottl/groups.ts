/** Lists of OTTL whose entries are either plain text or groups with a context of their own. */
import { z } from "zod";
import type { Path } from "../../config/index.js";
import type { ContextName } from "./frame.js";
import { CONTEXTS, inferContext } from "./paths.js";
import { compileCondition, compileStatement } from "./rules.js";
import { checked } from "./schema.js";
import { type Node, parseCondition, parseStatement } from "./syntax.js";

export type OttlSignal = keyof typeof CONTEXTS;

/** A condition or a statement, and where it stands in the config. */
export interface Source {
  readonly kind: "condition" | "statement";
  readonly text: string;
  readonly path: Path;
}

export function sources(kind: Source["kind"], texts: readonly string[], ...path: Path): Source[] {
  return texts.map((text, index) => ({ kind, text, path: [...path, index] }));
}

export function contextName(signal: OttlSignal) {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(CONTEXTS[signal]))
    .optional()
    .describe(
      "What the OTTL runs on. Without it, every path starts with its context's name, and the narrowest is used.",
    );
}

export function treesOf({ kind, text }: Omit<Source, "path">): Node[] {
  if (kind === "condition") return [parseCondition(text)];
  const { editor, where } = parseStatement(text);
  return where ? [editor, where] : [editor];
}

/** The context that OTTL runs in when the config names none. */
export function contextOf(group: readonly Omit<Source, "path">[], signal: OttlSignal): ContextName {
  return inferContext(group.flatMap(treesOf), CONTEXTS[signal]);
}

/** Reports each mistake in OTTL that runs in one context, at its own line. */
export function checkGroup(
  issues: z.RefinementCtx,
  group: readonly Source[],
  signal: OttlSignal,
  named?: ContextName,
): void {
  const sound = named
    ? group
    : group.filter((source) => checked(issues, source.path, () => contextOf([source], signal)));
  const context = named ?? contextOf(sound, signal);
  for (const { kind, text, path } of sound) {
    checked(issues, path, () => (kind === "condition" ? compileCondition : compileStatement)(text, context));
  }
}
