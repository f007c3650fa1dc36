/** Schemas that find mistakes in OTTL when a config is validated. What they output is the text as written. */
import { z } from "zod";
import type { Path } from "../../config/index.js";
import { atCompileTime } from "./compile.js";
import { OttlError } from "./errors.js";
import type { ContextName } from "./frame.js";
import { Pattern } from "./pattern.js";
import { compileCondition, ERROR_MODES } from "./rules.js";

/** Runs `work`, and reports a mistake that it finds as an issue at `path`. */
export function checked<T>(issues: z.RefinementCtx, path: Path, work: () => T): T | undefined {
  try {
    return atCompileTime(work);
  } catch (error) {
    if (!(error instanceof OttlError)) throw error;
    issues.addIssue({ code: "custom", message: error.message, path: [...path] });
    return undefined;
  }
}

/** A list of conditions in one context. */
export function conditions(context: ContextName) {
  return z.array(
    z.string().superRefine((source, issues) => void checked(issues, [], () => compileCondition(source, context))),
  );
}

export const regex = z.string().superRefine((source, issues) => void checked(issues, [], () => new Pattern(source)));

export const errorMode = z.string().toLowerCase().pipe(z.enum(ERROR_MODES));
