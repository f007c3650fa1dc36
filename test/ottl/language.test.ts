import { readFileSync } from "node:fs";
import { Batch, Meter } from "agentcol";
import * as ottl from "agentcol/ottl";
import fc from "fast-check";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { FUNCTIONS } from "#src/ottl/functions/index.js";
import { value } from "../support/arbitraries.js";
import { captures } from "../support/captures.js";
import { spansOf, tracesRequest } from "../support/otlp.js";
import { ATTRIBUTES, CONDITIONS, EDITS, EXPRESSIONS, expand, spanRequest } from "./cases.js";

const reporter = { id: "test", log: pino({ enabled: false }), meter: new Meter() };

function run(statements, request = spanRequest) {
  const batch = Batch.decode("traces", request);
  const rules = statements.map((source) => ottl.statement(expand(source), "span", "ignore", reporter));
  for (const span of batch) {
    const frame = new ottl.Frame(span);
    for (const rule of rules) rule(frame);
  }
  return spansOf(Batch.decode("traces", batch.encode()).encode());
}

test.each(EXPRESSIONS)("the value of %s", (text, expected) => {
  expect(run([`set(@result, ${text})`])[0].attributes.result).toEqual(expected);
});

test.each(CONDITIONS)("whether %s", (text, holds) => {
  expect("result" in run([`set(@result, 1) where ${text}`])[0].attributes).toBe(holds);
});

test.each(EDITS)("the effect of %j", (statements, changes) => {
  expect(run(statements)[0].attributes).toEqual({ ...ATTRIBUTES, ...changes });
});

test("every function has a case, and is in the manual", () => {
  const manual = readFileSync(new URL("../../docs/ottl.md", import.meta.url), "utf8");
  const written = JSON.stringify([EXPRESSIONS, CONDITIONS, EDITS].map((cases) => cases.map(([text]) => text)));
  const names = Object.values(FUNCTIONS).flatMap(Object.keys);
  expect(names.filter((name) => !new RegExp(`\\b${name}\\(`).test(written))).toEqual([]);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("whatever a span holds, nothing throws and the output is a valid request", () => {
  const statements = [...EXPRESSIONS.map(([text]) => `set(@result, ${text})`), ...EDITS.flatMap(([list]) => list)];
  const attributes = fc.record(Object.fromEntries(Object.keys(ATTRIBUTES).map((key) => [key, value])));
  const spans = fc.sample(attributes, 200).map((sampled) => ({ attributes: sampled }));
  expect(run(statements, tracesRequest(spans))).toHaveLength(200);
});

test("a scrubbing editor leaves nothing behind in a repeated key", () => {
  const twice = tracesRequest([{ attributes: { ka: "fine", kb: "secret" } }]);
  twice.write("ka", twice.indexOf("kb"));
  for (const statement of ['replace_all_patterns(attributes, "value", "secret", "")', "truncate_all(attributes, 4)"]) {
    expect(run([statement], twice)[0].attributes).toEqual({ ka: "fine" });
  }
});

test("keys such as __proto__ are only keys", () => {
  const request = tracesRequest([{ attributes: { json: '{"__proto__":{"a":1}}' } }]);
  const [{ attributes }] = run(
    ['set(@a, ParseJSON(@json)["__proto__"]["a"])', 'set(@b, {"x": 1})', 'set(@c, @b["constructor"])'],
    request,
  );
  expect(attributes).toMatchObject({ a: 1, c: null });
});

test("JSON that nests too deep for a request fails, and the span goes on", () => {
  const request = tracesRequest([{ attributes: { json: `${'{"a":'.repeat(5000)}1${"}".repeat(5000)}` } }]);
  expect(Object.keys(run(["set(@deep, ParseJSON(@json))"], request)[0].attributes)).toEqual(["json"]);
});

describe("step paths read every vocabulary", () => {
  test.each(captures.filter(({ scenario }) => scenario === "agent_healthy"))("$name", ({ traces }) => {
    const spans = run(
      ['set(@tokens, step.usage.input + step.usage.output) where step.kind == "llm" and step.model != nil'],
      traces.whole,
    );
    expect(spans.filter(({ attributes }) => attributes.tokens > 0).length).toBeGreaterThan(0);
  });

  test("and are nil on any other span", () => {
    expect(run(["set(@result, [step.kind, step.tool.name, step.input])"])[0].attributes.result).toEqual([
      null,
      null,
      null,
    ]);
  });
});
