/** Configs and traffic for the differential test. */
import { processors as benchmark } from "../../bench/cases/ottl.js";
import { encode, keyValues, logsRequest, tracesRequest } from "../support/otlp.js";
import { ATTRIBUTES, SPAN } from "./cases.js";

const TENANTS = [
  [{ "service.name": "shop", tenant: "acme" }, { "x-tenant": "acme" }],
  [{ "service.name": "auth", tenant: "globex", port: 80 }, { "x-tenant": "globex" }],
  [{ host: "h" }, {}],
];

export const TRAFFIC = TENANTS.flatMap(([resource, headers], index) => {
  const spans = [
    { name: "GET /healthz", kind: 2, attributes: { "url.path": "/healthz", code: 200 } },
    { name: "chat", kind: 3, attributes: { ...ATTRIBUTES, "user.email": "a@example.com" }, events: SPAN.events },
    { name: "SELECT", kind: 3, status: { code: 2 }, attributes: { code: "500", n: 8 } },
  ];
  const records = [
    { timeUnixNano: `${index}1`, severityNumber: 5, severityText: "DEBUG", body: "tick", attributes: { n: 7 } },
    { timeUnixNano: `${index}2`, severityNumber: 17, severityText: "ERROR", body: { error: "disk" } },
    { timeUnixNano: `${index}3`, body: "unknown", attributes: { "user.email": "a@example.com" } },
  ];
  const metrics = [{ name: `m${index}`, gauge: { dataPoints: [{ asInt: "1" }] } }];
  const resourceMetrics = [
    { resource: { attributes: keyValues(resource) }, scopeMetrics: [{ scope: { name: "m" }, metrics }] },
  ];
  return [
    {
      signal: "traces",
      headers,
      body: tracesRequest(spans, { resource, scope: { name: `lib${index}`, version: "1" } }),
    },
    { signal: "logs", headers, body: logsRequest(records, { resource }) },
    { signal: "metrics", headers, body: encode("metrics", { resourceMetrics }) },
  ];
});

function only(signals, processors) {
  const pipeline = { receivers: ["otlp"], processors: Object.keys(processors), exporters: ["otlp_http/out"] };
  return { processors, service: { pipelines: Object.fromEntries(signals.map((signal) => [signal, pipeline])) } };
}

const marking = (selections) =>
  Object.fromEntries(
    selections.map((selection, index) => [
      `attributes/${index}`,
      { ...selection, actions: [{ key: `m${index}`, value: true, action: "insert" }] },
    ]),
  );

export const PROCESSOR_CASES = {
  "attributes: writing": {
    processors: {
      attributes: {
        actions: [
          { key: "s", value: "kept", action: "insert" },
          { key: "n", value: 1.5, action: "update" },
          { key: "added", value: { a: [1, "b"] }, action: "UPSERT" },
          { key: "copy", from_attribute: "map", action: "insert" },
          { key: "or", from_attribute: "code", default_value: 0, action: "upsert" },
          { key: "tenant", from_context: "metadata.X-Tenant", action: "upsert" },
          { key: "url", pattern: "^(?P<scheme>\\w+)://.*:(?P<port>\\d+)(?P<no>!)?", action: "extract" },
          { key: "port", converted_type: "int", action: "convert" },
          { key: "code", converted_type: "double", action: "convert" },
          { key: "ru", converted_type: "int", action: "convert" },
          { key: "f", converted_type: "int", action: "convert" },
          ...["map", "raw", "yes", "none"].map((key) => ({ key, converted_type: "string", action: "convert" })),
        ],
      },
    },
  },
  "attributes: hashing and deleting": {
    processors: {
      attributes: {
        actions: [
          { key: "code", pattern: "^(llm|gen_ai)\\.", action: "delete" },
          { pattern: ".", action: "hash" },
        ],
      },
    },
  },
  "attributes: selecting spans": only(
    ["traces"],
    marking([
      {
        include: { match_type: "strict", services: ["shop"] },
        exclude: { match_type: "regexp", span_names: ["^GET"] },
      },
      {
        include: {
          match_type: "strict",
          span_kinds: ["SPAN_KIND_CLIENT"],
          attributes: [{ key: "n", value: 7 }, { key: "s" }],
        },
      },
      { include: { match_type: "regexp", attributes: [{ key: "code", value: "^[25]00" }] } },
      {
        exclude: {
          match_type: "strict",
          resources: [{ key: "port", value: 80 }],
          libraries: [{ name: "lib1", version: "1" }],
        },
      },
    ]),
  ),
  "attributes: selecting log records": only(
    ["logs"],
    marking([
      { include: { match_type: "regexp", log_bodies: ["disk|^tick"] } },
      { include: { match_type: "strict", log_severity_texts: ["INFO", "DEBUG"] } },
      { include: { match_type: "strict", log_severity_number: { min: 9, match_undefined: true } } },
    ]),
  ),
  resource: only(["traces", "logs", "metrics"], {
    resource: {
      attributes: [
        { key: "env", value: "staging", action: "upsert" },
        { key: "app", from_attribute: "service.name", action: "insert" },
        { key: "tenant", action: "hash" },
        { key: "host", action: "delete" },
      ],
    },
  }),
  "filter: include and exclude": {
    processors: {
      filter: {
        spans: {
          include: { match_type: "regexp", services: ["shop|auth"] },
          exclude: { match_type: "strict", span_names: ["SELECT"] },
        },
        logs: {
          include: { severity_number: { min: "info", match_undefined: true } },
          exclude: {
            match_type: "strict",
            resource_attributes: [{ key: "tenant", value: "acme" }],
            bodies: ["unknown"],
          },
        },
      },
    },
  },
  "filter: by context": {
    processors: {
      filter: {
        traces: {
          resource: ['attributes["host"] == "h"'],
          span: [
            'HasPrefix(attributes["url.path"], "/health")',
            'attributes["openinference.span.kind"] == "LLM"',
            "status.code == STATUS_CODE_ERROR",
          ],
          spanevent: ['name == "retry" and span.name == "chat"'],
        },
        logs: {
          log_record: ["severity_number < SEVERITY_NUMBER_INFO and severity_number != 0", 'body["error"] == "disk"'],
        },
      },
    },
  },
  "filter: conditions": {
    processors: {
      filter: {
        trace_conditions: [
          'scope.name == "lib2"',
          'span.attributes["gen_ai.usage.input_tokens"] > 100',
          'spanevent.name == "exception"',
        ],
        log_conditions: [
          { conditions: ['resource.attributes["tenant"] == "acme"', 'IsMatch(log.body, "disk")'] },
          { context: "log", error_mode: "silent", conditions: ['Len(attributes["user.email"]) > 3'] },
        ],
      },
    },
  },
  "transform: every context": {
    processors: {
      transform: {
        trace_statements: [
          { context: "resource", statements: ['append(attributes["seen"], 1)', 'set(schema_url, "r")'] },
          {
            statements: [
              'set(scope.name, Concat([scope.name, scope.version], "@"))',
              "set(scope.dropped_attributes_count, 2)",
            ],
          },
          {
            context: "spanevent",
            conditions: ['name == "retry"'],
            statements: ['set(span.attributes["retried"], attributes["attempt"])', "set(time, span.end_time)"],
          },
          { shared_cache: true, statements: ['set(span.cache["last"], span.name)'] },
          { shared_cache: true, statements: ['set(span.attributes["last"], span.cache["last"])'] },
          {
            context: "span",
            statements: [
              'set(attributes["tenant"], otelcol.client.metadata["X-Tenant"])',
              'set(status.code, STATUS_CODE_OK) where attributes["code"] == 200',
              'set(status.message, "")',
              'set(name, attributes["n"])',
              'set(name, attributes["gen_ai.request.model"])',
              'set(kind.string, "Producer") where IsRootSpan()',
              'set(trace_state["b"], "new")',
              'set(end_time, start_time + Duration("1s"))',
              'set(parent_span_id.string, "00000000000000ff") where kind == SPAN_KIND_CLIENT',
              "set(links, nil)",
              'set(events, nil) where resource.attributes["host"] != nil',
              "truncate_all(attributes, 40)",
            ],
          },
        ],
        log_statements: [
          'merge_maps(log.attributes, ParseJSON(log.body), "upsert") where IsMatch(log.body, "^\\\\{") and IsString(log.body)',
          'set(log.severity_text, ToUpperCase(log.attributes["level"]))',
          'replace_pattern(log.body, "password=\\\\S+", "password=***")',
          'set(log.body["user"]["id"], 1.0) where log.severity_number >= SEVERITY_NUMBER_ERROR',
          'delete_key(log.body, "content")',
          'set(log.attributes["text"], log.body.string)',
          'set(log.attributes["trace"], log.trace_id.string)',
          "set(log.observed_time_unix_nano, log.time_unix_nano + 1)",
        ],
      },
    },
  },
  "the benchmark's pipeline": { processors: benchmark },
};

export const ROUTING_CASES = {
  "by resource": {
    signal: "traces",
    routing: {
      default_pipelines: ["traces/rest"],
      table: [
        { statement: 'route() where attributes["tenant"] == "acme"', pipelines: ["traces/a", "traces/b"] },
        { statement: 'delete_key(attributes, "tenant") where attributes["tenant"] != nil', pipelines: ["traces/b"] },
      ],
    },
  },
  "by span, with a copy": {
    signal: "traces",
    routing: {
      error_mode: "ignore",
      default_pipelines: ["traces/rest"],
      table: [
        { context: "span", condition: "kind == SPAN_KIND_CLIENT", action: "copy", pipelines: ["traces/a"] },
        { context: "span", condition: 'HasPrefix(attributes["code"], "5")', pipelines: ["traces/b"] },
      ],
    },
  },
  "by request and log record, with no default": {
    signal: "logs",
    routing: {
      table: [
        { context: "request", condition: 'request["X-Tenant"] != "acme"', pipelines: ["logs/a"] },
        { context: "log", condition: "severity_number >= SEVERITY_NUMBER_ERROR", pipelines: ["logs/b", "logs/rest"] },
      ],
    },
  },
  metrics: {
    signal: "metrics",
    routing: {
      default_pipelines: ["metrics/rest"],
      table: [
        { context: "request", condition: 'request["x-tenant"] == "acme"', pipelines: ["metrics/a"] },
        { condition: 'resource.attributes["port"] == 80', pipelines: ["metrics/b"] },
      ],
    },
  },
};
