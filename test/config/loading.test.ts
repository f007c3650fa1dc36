import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPlan } from "agentcol/collector";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runBinary, scratchFolder } from "../support/binary.js";

const BASE = `receivers:
  otlp:
exporters:
  otlp_http: &common
    endpoint: http://127.0.0.1:1
    timeout: 1s
  otlp_http/second:
    <<: *common
    timeout: 2s
service:
  pipelines:
    traces: {receivers: [otlp], exporters: [otlp_http, otlp_http/second]}
`;

function fileWith(content, name = "config.yaml", folder = scratchFolder()) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("sources merge in order, with anchors, ${file:} and --set", async () => {
  const key = fileWith("0123\r\n", "key");
  const plan = await loadPlan({
    file: [fileWith(BASE), `yaml:exporters::otlp_http::headers: {key: "\${file:${key}}"}`, "env:MORE"],
    environment: { MORE: "exporters: {otlp_http: {timeout: 3s}}" },
    set: ["exporters.otlp_http.compression=zstd", "service.pipelines.traces.exporters=[otlp_http/second, otlp_http]"],
  });
  expect(plan.exporters.get("otlp_http").config).toMatchObject({
    timeout: 3000,
    compression: "zstd",
    headers: { key: "0123" },
  });
  expect(plan.exporters.get("otlp_http/second").config).toMatchObject({
    endpoint: "http://127.0.0.1:1",
    timeout: 2000,
  });
  expect(plan.pipelines[0].exporters).toEqual(["otlp_http/second", "otlp_http"]);
});

test.each([
  ["a byte order mark and CRLF", Buffer.from(`\ufeff${BASE.replaceAll("\n", "\r\n")}`)],
  ["carriage returns alone", Buffer.from(BASE.replaceAll("\n", "\r"))],
  ["UTF-16", Buffer.from(`\ufeff${BASE}`, "utf16le")],
])("a file with %s loads the same", async (_, bytes) => {
  expect((await loadPlan({ file: fileWith(bytes) })).exporters).toEqual((await loadPlan({ yaml: BASE })).exporters);
});

test.each([
  ["config:5: this line is indented with a tab", BASE.replace("    endpoint", "\tendpoint")],
  ["config:6: this line holds a no-break", BASE.replace("timeout: 1s", "timeout:\u00a01s")],
  ["config:1: this line is a Markdown fence", `\`\`\`yaml\n${BASE}\`\`\``],
])("a pasted file's fault is named: %s", async (cause, yaml) => {
  await expect(loadPlan({ yaml })).rejects.toThrow(cause);
});

test("what we lack is refused by name with the nearest thing, unless it is unused", async () => {
  const set = [
    "processors.redaction=",
    "exporters.otlp_http.cookies.enabled=true",
    "service.pipelines.traces.processors=[redaction]",
  ];
  await expect(loadPlan({ yaml: BASE, set })).rejects.toThrow(
    /cookies: agentcol lacks this option.*\n.*unknown type "redaction"; use "redact"/,
  );
  expect((await loadPlan({ yaml: BASE, set: set.slice(0, 1) })).warnings).toMatchObject([
    { message: expect.stringMatching(/^unused/) },
  ]);
});

test("a route that bypasses redaction is reported, through connectors and for logs", async () => {
  const { warnings } = await loadPlan({
    yaml: `
receivers: {otlp: }
processors: {redact: }
connectors: {forward: }
exporters: {debug/raw: , debug/clean: , debug/own: {processors: [redact]}}
service:
  pipelines:
    traces: {receivers: [otlp], exporters: [forward, debug/own]}
    traces/clean: {receivers: [forward], processors: [redact], exporters: [debug/clean]}
    traces/raw: {receivers: [forward], exporters: [debug/raw]}
    logs: {receivers: [otlp], exporters: [debug/clean]}
    metrics: {receivers: [otlp], exporters: [debug/raw]}`,
  });
  expect(warnings.map(({ message }) => message.split(" without")[0])).toEqual([
    'logs reach "debug/clean"',
    'traces reach "debug/raw"',
  ]);
});

test("print-config hides every secret", async () => {
  const config = `
receivers: {otlp: }
extensions: {bearertokenauth: {tokens: [hush1]}, basicauth: {client_auth: {username: ann, password: hush2}}}
exporters:
  otlp_http: {endpoint: "http://ann:hush3@127.0.0.1:1/?key=hush4", headers: [{name: key, value: hush5}], timeout: 3s}
  webhook: {endpoint: "http://127.0.0.1:1/hush6", headers: {key: "\${env:KEY}"}}
  unused: {key: hush7}
service:
  secret: hush8-hush8-hush8-hush8
  extensions: [bearertokenauth, basicauth]
  pipelines: {logs: {receivers: [otlp], exporters: [otlp_http, webhook]}}`;
  const { stdout, stderr } = await runBinary(["print-config", "--config", fileWith(config)], { env: { KEY: "hush9" } });
  expect(stdout + stderr).not.toContain("hush");
  expect(parse(stdout)).toMatchObject({
    exporters: { otlp_http: { timeout: "3s" }, webhook: { headers: { key: "[REDACTED]" } } },
  });
});
