import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { runBinary, scratchFolder } from "../support/binary.js";
import { httpBackend } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";

const RECIPES = join(import.meta.dirname, "../../pipelines");

function runCases(cases, config = {}) {
  const folder = scratchFolder();
  const whole = {
    receivers: { otlp: { protocols: { http: null } } },
    processors: { redact: null },
    exporters: { file: { path: "out.jsonl" } },
    ...config,
  };
  const traces = {
    receivers: ["otlp"],
    processors: Object.keys(whole.processors),
    exporters: Object.keys(whole.exporters),
  };
  writeFileSync(join(folder, "a.yaml"), stringify({ ...whole, service: { pipelines: { traces } } }));
  writeFileSync(join(folder, "a.test.yaml"), cases);
  writeFileSync(join(folder, "saved.pb"), tracesRequest([{ name: "saved" }]));
  return runBinary(["test", "a.test.yaml"], { folder });
}

test("the recipes pass their cases", async () => {
  const { code, stdout } = await runBinary(["test", RECIPES]);
  expect(stdout).toMatch(/^[1-9]\d* passed, 0 failed$/m);
  expect(code).toBe(0);
});

test("the manual's example passes", async () => {
  const example = /```yml\n([^`]+)```/.exec(readFileSync(join(RECIPES, "../docs/testing.md"), "utf8"))?.[1];
  const { stdout } = await runCases(`config: ${join(RECIPES, "../collector.yaml")}\n${example}`);
  expect(stdout).toContain("1 passed, 0 failed");
});

test("each expectation that is not met is named, with its line and what came instead", async () => {
  const { code, stdout } = await runCases(`cases:
  - name: wrong
    send: {spans: [{name: chat, attributes: {note: ann@example.com, n: 1}}]}
    expect:
      file:
        span_count: 2
        alerts: [tool_loop]
        spans: [{name: chat, attributes: {n: null}}]
        contains: ann@example.com
        lacks: chat
      fiel: {span_count: 0}
  - name: right
    send: {file: saved.pb}
    expect: {file: {spans: [{name: saved, resource: {service.name: {contains: tes}}}]}}
`);
  expect(code).toBe(1);
  for (const line of [
    /a\.test\.yaml:6\b.*expected 2, got 1/,
    /:7\b.*expected \["tool_loop"\], got \[\]/,
    /:8\b.*n is 1, not absent/,
    /:9\b.*"ann@example.com" is not there/,
    /:10\b.*"chat" is there/,
    /:11\b.*no such exporter runs.*file/,
    /ok +right\n\n1 passed, 1 failed/,
  ]) {
    expect(stdout).toMatch(line);
  }
});

test.for([
  ["expect: {file: {spam_count: 1}}", "span_count"],
  ["expect: {file: {}}", "expects nothing"],
  ["expect: {}", "at least one exporter"],
])("a case with %s is refused", async ([expectation, message]) => {
  const { code, stdout } = await runCases(`cases: [{name: x, send: {spans: [{name: a}]}, ${expectation}}]`);
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
});

test("time is virtual, and nothing is sent or left behind", async () => {
  const backend = await httpBackend();
  const s3 = { bucket: "prompts", endpoint: backend.url, access_key_id: "id", secret_access_key: "secret" };
  const send = "send: {spans: [{name: a, attributes: {openinference.span.kind: CHAIN, input.value: a prompt}}]}";
  const { code, stdout, folder } = await runCases(
    `cases:
  - {name: held, settle: 1m, ${send}, expect: {file: {span_count: 0}}}
  - {name: released, ${send}, expect: {otlp_http: {span_count: 1, lacks: a prompt}}}
`,
    {
      processors: {
        content: { mode: "offload", s3 },
        tail_sampling: {
          decision_wait: "5m",
          policies: [
            {
              name: "short",
              type: "not",
              not: {
                not_sub_policy: { name: "errors", type: "status_code", status_code: { status_codes: ["ERROR"] } },
              },
            },
          ],
        },
      },
      exporters: { file: { path: "out.jsonl" }, otlp_http: { endpoint: backend.url } },
    },
  );
  expect([code, stdout]).toEqual([0, expect.stringContaining("2 passed")]);
  expect(backend.attempts).toEqual([]);
  expect(readdirSync(folder).sort()).toEqual(["a.test.yaml", "a.yaml", "saved.pb"]);
});
