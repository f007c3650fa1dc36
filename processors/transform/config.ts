import { lacking, z } from "agentcol";
import * as ottl from "agentcol/ottl";

function statementList(signal: ottl.OttlSignal) {
  const group = z.strictObject({
    context: ottl.contextName(signal),
    conditions: z.array(z.string()).default([]).describe("Run the statements only on what meets any of these."),
    statements: z.array(z.string()).describe("The statements, in order."),
    error_mode: ottl.errorMode.optional().describe("The error mode of this group."),
    shared_cache: z
      .boolean()
      .default(false)
      .describe(
        "Keep one `cache` for the whole request, shared with the other groups of this context that ask for it.",
      ),
  });
  return z
    .array(z.union([z.string(), group]))
    .superRefine((list, issues) => {
      const plain = list.filter((entry) => typeof entry === "string");
      if (plain.length === list.length) return ottl.checkGroup(issues, ottl.sources("statement", plain), signal);
      for (const [index, entry] of list.entries()) {
        if (typeof entry === "string") {
          issues.addIssue({
            code: "custom",
            path: [index],
            message: 'among groups, a statement goes under "statements:"',
          });
          continue;
        }
        const sources = [
          ...ottl.sources("condition", entry.conditions, index, "conditions"),
          ...ottl.sources("statement", entry.statements, index, "statements"),
        ];
        ottl.checkGroup(issues, sources, signal, entry.context);
      }
    })
    .default([])
    .describe("Statements, or groups of statements, which run in order.");
}

const tracesAndLogsOnly = lacking("transform takes traces and logs, and lets metrics pass");

export const config = z.strictObject({
  error_mode: ottl.errorMode
    .default("ignore")
    .describe(
      "When a statement fails on an item: `ignore` logs it and goes on, `silent` only goes on, `propagate` drops the item.",
    ),
  trace_statements: statementList("traces"),
  log_statements: statementList("logs"),
  metric_statements: tracesAndLogsOnly,
  profile_statements: tracesAndLogsOnly,
  flatten: lacking("records that came under one resource share it"),
});

export type StatementList = z.output<typeof config>["trace_statements" | "log_statements"];
