import { z } from "zod";
import { address, lacking, noEffect } from "../../../config/index.js";

const caseless = <const Names extends [string, ...string[]]>(...names: Names) =>
  z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(names));

const prometheus = z.strictObject({
  host: z.string().default("localhost").describe("Where to listen."),
  port: z.int().min(0).max(65535).default(8888).describe("The port."),
  without_type_suffix: z
    .boolean()
    .default(true)
    .describe("Leave `_total` off the `otelcol_` counters, as the Collector does."),
  without_units: noEffect,
  without_scope_info: noEffect,
  with_resource_constant_labels: noEffect,
});

const reader = z.strictObject({
  periodic: lacking("scrape the pull reader"),
  pull: z.strictObject({ exporter: z.strictObject({ prometheus }) }),
});

export const telemetryConfig = z.strictObject({
  resource: z.record(z.string(), z.string().nullable()).default({}).describe("Labels for the `target_info` metric."),
  logs: z
    .strictObject({
      level: caseless("debug", "info", "warn", "error").prefault("info").describe("The least severe lines to write."),
      encoding: z.enum(["console", "json"]).optional().describe("`console` on a terminal, and `json` otherwise."),
      output_paths: z.array(z.string()).min(1).default(["stderr"]).describe("`stderr`, `stdout` or files."),
      initial_fields: z.record(z.string(), z.unknown()).default({}).describe("Added to every line."),
      development: noEffect,
      disable_caller: noEffect,
      disable_stacktrace: noEffect,
      error_output_paths: noEffect,
      sampling: noEffect,
      processors: lacking("collect the log from output_paths"),
    })
    .prefault({}),
  metrics: z
    .strictObject({
      level: caseless("none", "basic", "normal", "detailed")
        .prefault("normal")
        .describe("`none` serves no metrics; the rest serve all."),
      readers: z
        .array(reader)
        .optional()
        .describe("Where Prometheus scrapes. By default, `localhost:8888` if it is free."),
      address: address.optional().describe("The older way to say the same."),
      views: lacking("drop or rename metrics in Prometheus"),
    })
    .prefault({}),
  traces: z
    .strictObject({ level: noEffect, propagators: noEffect, processors: lacking("agentcol does not trace itself") })
    .optional(),
});
export type TelemetryConfig = z.output<typeof telemetryConfig>;
