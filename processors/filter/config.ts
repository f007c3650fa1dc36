import { lacking, z } from "agentcol";
import * as ottl from "agentcol/ottl";

function conditionList(signal: ottl.OttlSignal) {
  const group = z.strictObject({
    context: ottl.contextName(signal),
    conditions: z.array(z.string()).describe("Drop what meets any of these."),
    error_mode: ottl.errorMode.optional().describe("The error mode of this group."),
  });
  return z
    .array(z.union([z.string(), group]))
    .superRefine((list, issues) => {
      for (const [index, entry] of list.entries()) {
        if (typeof entry === "string")
          ottl.checkGroup(issues, [{ kind: "condition", text: entry, path: [index] }], signal);
        else
          for (const source of ottl.sources("condition", entry.conditions, index, "conditions"))
            ottl.checkGroup(issues, [source], signal, entry.context);
      }
    })
    .default([])
    .describe("Drop what meets any of these conditions, or groups of conditions.");
}

const dropping = (context: ottl.ContextName, what: string) =>
  ottl.conditions(context).default([]).describe(`Drop ${what} that meet any of these conditions.`);

const { match_type, resources, attributes, log_bodies, log_severity_texts, log_severity_number } = ottl.PROPERTIES;

/** The `logs` section has names of its own for the properties. */
const logShape = z.strictObject({
  match_type,
  resource_attributes: resources,
  record_attributes: attributes,
  bodies: log_bodies,
  severity_texts: log_severity_texts,
  severity_number: log_severity_number,
});

export function asProperties(given: z.output<typeof logShape>): ottl.Properties {
  return {
    match_type: given.match_type,
    resources: given.resource_attributes,
    attributes: given.record_attributes,
    log_bodies: given.bodies,
    log_severity_texts: given.severity_texts,
    log_severity_number: given.severity_number,
  };
}

const logProperties = logShape
  .superRefine((given, issues) => ottl.checkProperties(asProperties(given), issues))
  .optional();
const tracesAndLogsOnly = lacking("filter takes traces and logs, and lets metrics pass");

export const config = z.strictObject({
  error_mode: ottl.errorMode
    .default("ignore")
    .describe(
      "When a condition fails on an item: `ignore` logs it and keeps the item, `silent` only keeps it, `propagate` drops it.",
    ),
  trace_conditions: conditionList("traces"),
  log_conditions: conditionList("logs"),
  traces: z
    .strictObject({
      resource: dropping("resource", "the spans of resources"),
      span: dropping("span", "spans"),
      spanevent: dropping("spanevent", "span events"),
    })
    .prefault({})
    .describe("Conditions by context."),
  spans: z.strictObject(ottl.SELECTION).prefault({}).describe("Keep only the spans that are selected."),
  logs: z
    .strictObject({
      resource: dropping("resource", "the log records of resources"),
      log_record: dropping("log", "log records"),
      include: logProperties.describe("Keep only records with all these properties."),
      exclude: logProperties.describe("Drop records with all these properties."),
    })
    .prefault({})
    .describe("Conditions by context, or properties."),
  metrics: tracesAndLogsOnly,
  metric_conditions: tracesAndLogsOnly,
  profiles: tracesAndLogsOnly,
  profile_conditions: tracesAndLogsOnly,
});

export type Config = z.output<typeof config>;
