import { type BaseContext, type Batch, defineProcessor, type Item, type Span } from "agentcol";
import * as ottl from "agentcol/ottl";
import { asProperties, type Config, config } from "./config.js";

type Groups = Config["trace_conditions" | "log_conditions"];

export default defineProcessor({
  type: "filter",
  config,
  create({ error_mode, trace_conditions, log_conditions, traces, spans, logs }, context) {
    const traceGroups: Groups = [
      { context: "resource", conditions: traces.resource },
      { context: "span", conditions: traces.span },
      { context: "spanevent", conditions: traces.spanevent },
      ...trace_conditions,
    ];
    const logGroups: Groups = [
      { context: "resource", conditions: logs.resource },
      { context: "log", conditions: logs.log_record },
      ...log_conditions,
    ];
    const [include, exclude] = [logs.include, logs.exclude].map((given) => given && asProperties(given));
    return {
      traces: filter("traces", traceGroups, ottl.selector(spans), error_mode, context),
      logs: filter("logs", logGroups, ottl.selector({ include, exclude }), error_mode, context),
    };
  },
});

function filter<S extends ottl.OttlSignal>(
  signal: S,
  groups: Groups,
  selected: (item: Item) => boolean,
  defaultMode: ottl.ErrorMode,
  reporter: BaseContext,
): (batch: Batch<S>) => Batch<S> {
  const rules = groups.flatMap((entry) => {
    const group = typeof entry === "string" ? { conditions: [entry] } : entry;
    return group.conditions.map((text) => {
      const context = group.context ?? ottl.contextOf([{ kind: "condition", text }], signal);
      return { context, rule: ottl.anyOf([text], context, group.error_mode ?? defaultMode, reporter) };
    });
  });
  const itemRules = rules.filter(({ context }) => context !== "spanevent");
  const eventRules = rules.filter(({ context }) => context === "spanevent");
  const filtered = reporter.meter
    .counter(
      `otelcol_processor_filter_${signal === "traces" ? "spans" : "logs"}_filtered_total`,
      "Items that a filter dropped.",
      ["filter"],
    )
    .labels({ filter: reporter.id });

  function dropEvents(span: Span, batch: Batch<S>): void {
    const frames = ottl.eventFrames(span, batch.metadata);
    const kept = frames.filter((frame) => eventRules.every(({ rule }) => rule(frame) === false));
    if (kept.length < frames.length) span.events = kept.flatMap(({ event }) => event ?? []);
  }

  return (batch) => {
    const drops = itemRules.map(({ rule, context }) => ottl.perItem(rule, context, batch.metadata));
    const kept = batch.filter((item) => selected(item) && drops.every((drop) => drop(item) === false));
    if (eventRules.length > 0) for (const span of kept) dropEvents(span as Span, batch);
    filtered.inc(batch.count - kept.count);
    return kept;
  };
}
