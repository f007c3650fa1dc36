import { execFileSync } from "node:child_process";
import { loadPlan } from "agentcol/collector";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { ConfigDocument } from "#config/index.js";
import attributes from "#processors/attributes/index.js";
import filter from "#processors/filter/index.js";
import transform from "#processors/transform/index.js";
import routing from "#src/connectors/routing/index.js";
import { startBinary } from "../support/binary.js";

function problems({ config }, given) {
  const document = new ConfigDocument([{ name: "c.yaml", yaml: stringify(given, { lineWidth: 0 }) }], {});
  document.parse([], config);
  return document.errors.map(({ line, message }) => `${line}: ${message}`).join("\n");
}

test.each([
  ['set(span.name, "a"', 'column 19: expected "," or ")", but the text ends'],
  ["set(span.name, 'a')", "column 16: write strings in double quotes"],
  ['set(span.name, "a") where span.kind = 1', 'compare with "=="'],
  ['set(span.name, "a") where true AND true', 'write "and" in lower case'],
  ['set(span.name, "a") where span.attributes["on"]', "a value alone is no condition"],
  ['replace_pattern(span.name, "\\d", "")', "double the backslash"],
  ['replace_pattern(span.name, "(?=s3cret)", "")', "argument 2 of replace_pattern: not a valid RE2 pattern"],
  ['set(span.nam, "a")', 'did you mean "span.name"?'],
  [
    'set(attributes["a"], 1)',
    "write resource.attributes or scope.attributes or span.attributes or spanevent.attributes",
  ],
  ['set(log.body, "a")', '"log.body" names no context that is available here'],
  ['set(span.name["a"], "a")', "takes no key"],
  ['set(step.model, "a")', "must be a path that can be written"],
  ["set(span.kind, SPAN_KIND_SERVR)", 'did you mean "SPAN_KIND_SERVER"?'],
  ['sett(span.name, "a")', 'did you mean "set"?'],
  ["set(span.name, Sha256(span.name))", 'did you mean "SHA256"?'],
  ["set(span.name, ParseXML(span.name))", "the function ParseXML is not supported"],
  ["SHA256(span.name)", "use it within an editor"],
  ["set(span.name)", "set(target, value) lacks its value"],
  ['set(span.name, "a", "b")', "too many arguments"],
  ["flatten(span.attributes, dept = 1)", 'did you mean "depth"?'],
  ['merge_maps(span.attributes, span.cache, "s3cret")', "use one of: insert, update, upsert"],
  ['truncate_all(span.attributes, "s3cret")', "expected int but got string"],
  ['set(span.end_time, span.start_time + Duration("5"))', "expected a duration"],
  ['set(span.name, FormatTime(span.end_time, "%Q"))', "the format may use"],
])("%s", (statement, advice) => {
  const report = problems(transform, { trace_statements: ['set(span.name, "fine")', statement] });
  expect(report).toMatch(/^3: [^\n]*$/);
  expect(report).toContain(advice);
  expect(report).not.toContain("s3cret");
});

const actions = [{ key: "a", action: "delete" }];

test.each([
  [
    transform,
    { trace_statements: [{ context: "resource", statements: ['set(span.name, "a")'] }] },
    '4: the resource context has no path "span.name"',
  ],
  [transform, { trace_statements: [{ statements: [], conditons: [] }] }, '3: unknown key; did you mean "conditions"?'],
  [transform, { trace_statements: [{ statement: [] }] }, '2: unknown key; did you mean "statements"?'],
  [transform, { trace_statements: [{ context: "log", statements: [] }] }, "2: not a valid choice"],
  [transform, { metric_statements: [] }, "1: agentcol lacks this option"],
  [filter, { traces: { span: ["true", "nam == 1"] } }, '4: the span context has no path "nam"; did you mean "name"?'],
  [filter, { log_conditions: [{ conditions: ["true", "log.bdy == 1"] }] }, '4: the log context has no path "log.bdy"'],
  [filter, { spans: { include: { services: ["a"] } } }, "match_type is missing"],
  [filter, { logs: { exclude: { match_type: "regexp", bodies: ["("] } } }, "not a valid RE2 pattern"],
  [attributes, { actions, exclude: { match_type: "strict" } }, "name at least one property"],
  [attributes, { actions: [{ key: "a", action: "upsert" }] }, "2: give one of value, from_attribute and from_context"],
  [attributes, { actions: [{ key: "a", action: "upsrt" }] }, 'did you mean "upsert"?'],
  [attributes, { actions: [{ key: "a", action: "extract", pattern: "(a)" }] }, "4: name every group"],
  [attributes, { actions: [{ key: "a", action: "insert", from_context: "auth.subject" }] }, "only request headers"],
  [routing, { table: [{ pipelines: ["traces/a"] }] }, "give either a condition or a statement"],
  [
    routing,
    { table: [{ context: "span", condition: "true", pipelines: ["logs/a"] }] },
    "cannot route to a logs pipeline",
  ],
  [
    routing,
    { table: [{ context: "request", condition: "true", pipelines: ["logs/a"] }] },
    "3: the request context takes one condition",
  ],
  [routing, { table: [{ statement: "route() where name = 1", pipelines: ["logs/a"] }] }, "2: column 20: compare with"],
])("config %#", (definition, config, report) => {
  expect(problems(definition, config)).toContain(report);
});

test("the collector does not start on a mistake, and names its line", async () => {
  const yaml = `receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
processors:
  filter:
    trace_conditions:
      - span.nme == "a"
exporters: {debug: }
service: {pipelines: {traces: {receivers: [otlp], processors: [filter], exporters: [debug]}}}`;
  await expect(startBinary(yaml)).rejects.toThrow(
    /config.yaml:5: processors.filter.trace_conditions\[0\]: .*"span.name"/,
  );
});

test("a route must lead to a pipeline that receives from the connector", async () => {
  const from = (receiver, exporter) => ({ receivers: [receiver], exporters: [exporter] });
  const yaml = stringify({
    receivers: { otlp: { protocols: { http: null } } },
    connectors: { routing: { table: [{ condition: "true", pipelines: ["traces/a", "traces/b"] }] } },
    exporters: { debug: null },
    service: {
      pipelines: {
        traces: from("otlp", "routing"),
        "traces/a": from("routing", "debug"),
        "traces/b": from("otlp", "debug"),
      },
    },
  });
  await expect(loadPlan({ yaml })).rejects.toThrow(/table\[0\].pipelines\[1\]: "traces\/b" must list "routing"/);
});

test("importing the package does not load RE2", () => {
  const script =
    'import("agentcol").then(() => console.log(Object.keys(require.cache).some((file) => file.includes("/re2/"))))';
  expect(execFileSync(process.execPath, ["-e", script], { encoding: "utf8" }).trim()).toBe("false");
});
