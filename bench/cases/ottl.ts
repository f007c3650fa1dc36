import type { Case } from "../case.js";

/** Everyday housekeeping, in a config that the Go Collector runs unchanged. It drops no span of these loads. */
export const processors = {
  filter: {
    trace_conditions: [
      'span.attributes["url.path"] == "/healthz"',
      'IsMatch(span.name, "^(OPTIONS|HEAD) ")',
      'resource.attributes["deployment.environment.name"] == "development"',
    ],
  },
  attributes: {
    actions: [
      { key: "team", value: "agents", action: "upsert" },
      { key: "model", from_attribute: "gen_ai.request.model", action: "insert" },
      { key: "user.id", action: "hash" },
      { pattern: "^http\\.request\\.header\\.", action: "delete" },
    ],
  },
  transform: {
    trace_statements: [
      'set(span.attributes["service"], resource.attributes["service.name"])',
      'set(span.attributes["tokens"], span.attributes["gen_ai.usage.input_tokens"] + span.attributes["gen_ai.usage.output_tokens"]) where span.attributes["gen_ai.usage.input_tokens"] != nil',
      'set(span.attributes["slow"], true) where span.end_time - span.start_time > Duration("5s")',
      'replace_pattern(span.name, "/[0-9]+", "/{id}")',
      "truncate_all(span.attributes, 16384)",
    ],
  },
};

export default (["small", "gen_ai", "openinference"] as const).map((load) => ({
  name: `ottl/${load}`,
  load,
  processors,
  peer: processors,
  output: { has: "agents" },
})) satisfies Case[];
