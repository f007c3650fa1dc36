import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPlan } from "agentcol/collector";
import { expect, test } from "vitest";
import { runBinary, scratchFolder } from "../support/binary.js";

test("validate reports every problem at once, with its line and the likely fix", async () => {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, "bad.yaml"),
    `receivers:
  otlp:
    protocols:
      http:
        endpont: localhost:4318
processors:
  redcat:
  translate:
    to: openinferense
  tail_sampling:
    decision_wait: 30
    policies: [{name: slow, type: latancy}]
  detect:
    notify: [webhok]
exporters:
  webhook:
service:
  secret: \${env:UNSET_SECRET}
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redcat, detect]
      exporters: [otlp_http]
`,
  );
  const { code, stderr } = await runBinary(["validate", "--config", "bad.yaml"], { folder });
  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([
    'bad.yaml:5: receivers.otlp.protocols.http.endpont: unknown key; did you mean "endpoint"?',
    'bad.yaml:7: processors.redcat: unknown type "redcat"; did you mean "redact"?',
    'bad.yaml:9: processors.translate.to: not a valid choice; did you mean "openinference"?',
    expect.stringMatching(/^bad.yaml:11: .*decision_wait: expected a duration with a unit/),
    expect.stringMatching(/^bad.yaml:12: .*policies\[0\].type: .*did you mean "latency"/),
    expect.stringMatching(/^bad.yaml:14: .*"webhok" is not defined in exporters; did you mean "webhook"/),
    expect.stringMatching(/^bad.yaml:16: exporters.webhook.endpoint: /),
    expect.stringMatching(/^bad.yaml:18: service.secret.*at least 16 characters/),
    expect.stringMatching(/^bad.yaml:23: .*"otlp_http" is not defined in exporters/),
  ]);
});

test("references, durations and null bodies read as in the Collector", async () => {
  const plan = await loadPlan({
    environment: { KEY: "0123", CONSUMERS: "3", EMPTY: "" },
    yaml: `
receivers: {otlp: {protocols: {grpc: }}}
exporters:
  otlphttp:
    endpoint: http://\${env:HOST:-localhost}:1
    timeout: 1m30s
    headers: {A: "\${env:KEY}", b: "$$x\${EMPTY:-unused}", c: 4}
    retry_on_failure:
    sending_queue: {num_consumers: "\${CONSUMERS}", batch: {min_size: 100_000}}
service: {pipelines: {traces: {receivers: [otlp], exporters: [otlphttp]}}}`,
  });
  expect(Object.keys(plan.receivers.get("otlp").config.protocols)).toEqual(["grpc"]);
  expect(plan.exporters.get("otlphttp").config).toMatchObject({
    endpoint: "http://localhost:1",
    timeout: 90_000,
    headers: { a: "0123", b: "$x", c: "4" },
    retry_on_failure: { enabled: true },
    sending_queue: { num_consumers: 3, batch: { min_size: 100_000 } },
  });
});
