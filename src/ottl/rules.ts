/** Conditions and statements as components use them: compiled from text, with failures handled. */
import type { BaseContext } from "../component/index.js";
import type { Item, Metadata, Span } from "../otlp/index.js";
import { compileEditor, compileTest } from "./compile.js";
import { Failure } from "./errors.js";
import { type ContextName, Frame } from "./frame.js";
import { parseCondition, parseStatement } from "./syntax.js";
import { withoutLiterals } from "./tokens.js";

export const ERROR_MODES = ["ignore", "silent", "propagate"] as const;
export type ErrorMode = (typeof ERROR_MODES)[number];

/** Where failures are counted and logged. */
export type Reporter = Pick<BaseContext, "id" | "log" | "meter">;

/** It never throws: `undefined` means that it failed, under `error_mode: propagate`. */
export type Rule = (frame: Frame) => boolean | undefined;

const LOG_INTERVAL = 60_000;

/** True if any condition holds. Unless the mode is `propagate`, one that fails counts as false. */
export function anyOf(sources: readonly string[], context: ContextName, mode: ErrorMode, reporter: Reporter): Rule {
  const rules = sources.map((source) => guarded(compileCondition(source, context), source, mode, reporter));
  return (frame) => {
    for (const rule of rules) {
      const verdict = rule(frame);
      if (verdict !== false) return verdict;
    }
    return false;
  };
}

/** Runs a statement, and is true if its `where` held. */
export function statement(source: string, context: ContextName, mode: ErrorMode, reporter: Reporter): Rule {
  return guarded(compileStatement(source, context), source, mode, reporter);
}

export function compileCondition(source: string, context: ContextName): (frame: Frame) => boolean {
  return compileTest(parseCondition(source), context);
}

export function compileStatement(source: string, context: ContextName): (frame: Frame) => boolean {
  const { editor, where } = parseStatement(source);
  const edit = compileEditor(editor, context);
  const applies = where && compileTest(where, context);
  return (frame) => {
    if (applies && !applies(frame)) return false;
    edit(frame);
    return true;
  };
}

function guarded(run: (frame: Frame) => boolean, source: string, mode: ErrorMode, { id, log, meter }: Reporter): Rule {
  const failures = meter
    .counter("agentcol_ottl_failures_total", "OTTL conditions and statements that failed on an item.", [
      "component",
      "error_mode",
    ])
    .labels({ component: id, error_mode: mode });
  let loggedAt = Number.NEGATIVE_INFINITY;
  return (frame) => {
    try {
      return run(frame);
    } catch (error) {
      failures.inc();
      if (mode !== "silent" && performance.now() - loggedAt > LOG_INTERVAL) {
        loggedAt = performance.now();
        // The message of any other error might quote the item.
        const reason = error instanceof Failure ? error.reason : (error as Error).name;
        log.warn({ ottl: withoutLiterals(source), reason, error_mode: mode }, "OTTL failed on an item");
      }
      return mode === "propagate" ? undefined : false;
    }
  };
}

export function eventFrames(span: Span, metadata?: Metadata): Frame[] {
  return span.events.map((event, index) => new Frame(span, metadata, event, index));
}

/**
 * Applies a rule to the items of one batch: once for all that share a resource or a scope, in those
 * contexts, and in the span event context to each event, until the rule is not false.
 */
export function perItem(rule: Rule, context: ContextName, metadata?: Metadata): (item: Item) => boolean | undefined {
  if (context === "span" || context === "log") return (item) => rule(new Frame(item, metadata));
  if (context === "spanevent") {
    return (item) => {
      for (const frame of eventFrames(item as Span, metadata)) {
        const verdict = rule(frame);
        if (verdict !== false) return verdict;
      }
      return false;
    };
  }
  const verdicts = new Map<unknown, boolean | undefined>();
  return (item) => {
    const shared = item[context];
    if (!verdicts.has(shared)) verdicts.set(shared, rule(new Frame(item, metadata)));
    return verdicts.get(shared);
  };
}
