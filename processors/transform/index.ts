import { type BaseContext, type Batch, defineProcessor } from "agentcol";
import * as ottl from "agentcol/ottl";
import { config, type StatementList } from "./config.js";

type Group = Exclude<StatementList[number], string>;

export default defineProcessor({
  type: "transform",
  config,
  create: ({ error_mode, trace_statements, log_statements }, context) => ({
    traces: transformer("traces", trace_statements, error_mode, context),
    logs: transformer("logs", log_statements, error_mode, context),
  }),
});

/** Plain statements make one group, and so share their context and their cache. */
function groupsOf(list: StatementList): Group[] {
  const statements = list.filter((entry) => typeof entry === "string");
  if (statements.length > 0) return [{ statements, conditions: [], shared_cache: false }];
  return list.filter((entry) => typeof entry !== "string");
}

function transformer<S extends ottl.OttlSignal>(
  signal: S,
  list: StatementList,
  defaultMode: ottl.ErrorMode,
  reporter: BaseContext,
): (batch: Batch<S>) => Batch<S> {
  const groups = groupsOf(list).map(({ conditions, statements, shared_cache, error_mode = defaultMode, ...group }) => {
    const context =
      group.context ??
      ottl.contextOf([...ottl.sources("condition", conditions), ...ottl.sources("statement", statements)], signal);
    const applies = conditions.length > 0 ? ottl.anyOf(conditions, context, error_mode, reporter) : () => true;
    const steps = statements.map((source) => ottl.statement(source, context, error_mode, reporter));
    /** False when done, and `undefined` when a failure propagates. */
    const run: ottl.Rule = (frame) => {
      const verdict = applies(frame);
      return verdict && (steps.every((step) => step(frame) !== undefined) ? false : undefined);
    };
    return { context, run, shared_cache };
  });

  return (batch) => {
    const caches: Partial<Record<ottl.ContextName, ottl.MapEntries>> = {};
    return groups.reduce((remaining, { context, run, shared_cache }) => {
      if (shared_cache) caches[context] ??= new ottl.MapEntries();
      const sharing: ottl.Rule = (frame) => run(Object.assign(frame, { cache: caches[context] }));
      const transform = ottl.perItem(shared_cache ? sharing : run, context, batch.metadata);
      return remaining.filter((item) => transform(item) !== undefined);
    }, batch);
  };
}
