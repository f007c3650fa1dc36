import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Batch, toJson } from "agentcol";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readJson } from "#src/cli/offline/json.js";
import { readSaved } from "#src/cli/offline/saved.js";
import { runBinary, scratchFolder, spawnBinary } from "../support/binary.js";
import { blockedTrace } from "../support/console.js";
import { logsRequest, newSpanId, newTraceId, tracesRequest } from "../support/otlp.js";

const START = 1_800_000_000_000;
const jsonOf = (bytes, signal = "traces") => toJson(Batch.decode(signal, bytes)).trim();

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

async function collect(batches) {
  const items = [];
  for await (const batch of batches)
    items.push(...batch.items.map((item) => `${batch.signal} ${item.name ?? item.body}`));
  return items;
}

const call = (texts, { start = START, input = 10_000, cached = undefined } = {}) => ({
  start,
  attributes: {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.usage.input_tokens": input,
    "gen_ai.usage.cache_read.input_tokens": cached,
    "gen_ai.usage.output_tokens": 0,
    "gen_ai.input.messages": JSON.stringify(
      texts.map((content) => ({ role: "user", parts: [{ type: "text", content }] })),
    ),
  },
});

describe("saved OTLP", () => {
  const requests = [tracesRequest([{ name: 'a "}]\\' }]), logsRequest([{ body: "я" }]), tracesRequest([{ name: "b" }])];
  const lines = requests.map((bytes, index) => jsonOf(bytes, index === 1 ? "logs" : "traces"));
  const wanted = ['traces a "}]\\', "logs я", "traces b"];
  const prefixed = (bytes) => Buffer.concat([Buffer.from(bytes.length.toString(16).padStart(8, "0"), "hex"), bytes]);
  const read = (content) => collect(readSaved(join(folderWith({ saved: content }), "saved")));

  test.for(
    Object.entries({
      "joined protobuf": Buffer.concat(requests),
      "length-prefixed protobuf": Buffer.concat(requests.map(prefixed)),
      "gzipped protobuf": Buffer.concat(requests.map((bytes) => gzipSync(bytes))),
      "JSON lines": `\n${lines.join("\r\n")}`,
      "an indented list": JSON.stringify(
        lines.map((line) => JSON.parse(line)),
        null,
        2,
      ),
      "gzipped JSON with a byte order mark": gzipSync(`\uFEFF${lines.join("\n")}`),
      "UTF-16": Buffer.from(`\uFEFF${lines.join("\n")}`, "utf16le"),
    }),
  )("is read from %s", async ([, content]) => {
    expect(await read(content)).toEqual(wanted);
  });

  test.for([
    [Buffer.concat(requests).subarray(0, -3), /saved, byte \d+: the file ends in the middle/],
    [`${lines[0]}\n${lines[2].slice(0, -9)}`, /saved, line 2: the file ends in the middle/],
    [`${lines[0]}\nDone.\n`, /saved, line 2: this is not valid JSON/],
    [gzipSync(lines.join("\n")).subarray(0, -9), /unexpected end of file/],
    ['{"data": []}', /holds no OTLP/],
  ])("that is damaged is refused (%#)", async ([content, message]) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test("in JSON reads the same however it is cut into chunks", async () => {
    const text = lines.join("\n");
    async function* chunks(size) {
      for (let start = 0; start < text.length; start += size) yield text.slice(start, start + size);
    }
    const same = async (size) => {
      expect(await collect(readJson(chunks(size), () => {}))).toEqual(wanted);
    };
    await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 400 }), same), { seed: 1, examples: [[1]] });
  });
});

test("the report on a folder counts each span once", async () => {
  const shared = "many words ".repeat(2000);
  const orphan = { traceId: newTraceId(), parentSpanId: newSpanId(), droppedAttributesCount: 3 };
  const blocked = tracesRequest([...blockedTrace().spans, orphan]);
  const calls = tracesRequest([
    call([shared, "first"], { cached: 0 }),
    call([shared, "first"], { cached: 0 }),
    call([shared, "missed"], { cached: 0 }),
    call([shared, "cached"], { cached: 9984 }),
    call([shared, "unreported"]),
    call([shared, "too late"], { cached: 0, start: START + 600_000 }),
  ]);
  const folder = folderWith({ "a.pb": blocked, "again.json": jsonOf(blocked), "README.md": "# Traces" });
  mkdirSync(join(folder, "more"));
  writeFileSync(join(folder, "more/calls.pb.gz"), gzipSync(calls));
  const { code, stdout } = await runBinary(["analyze", ".", "--json"], { folder });
  expect(code).toBe(0);
  // gpt-4o takes $2.50 a million input tokens, and half of that for cached ones.
  expect(JSON.parse(stdout)).toMatchObject({
    files: 3,
    skipped_files: ["README.md"],
    spans: 9,
    traces: 8,
    vocabularies: { gen_ai: 7 },
    signatures: { guardrail_block: { alerts: 1 } },
    pii: { EMAIL_ADDRESS: 1 },
    models: [{ model: "gpt-4o", calls: 6, input_tokens: 60_000, cost: expect.closeTo(0.13752, 5) }, { cost: null }],
    broken: {
      traces_without_root: 1,
      spans_with_missing_parent: 1,
      spans_with_dropped_attributes: 1,
      duplicate_spans: 3,
    },
    waste: {
      repeated_prompts: { calls: 1, tokens: 10_000, cost: expect.closeTo(0.025, 5) },
      missed_prefix_cache: { calls: 1, cost: expect.closeTo(0.0125, 3) },
      cache_unreported_calls: 1,
    },
  });
  expect(stdout).not.toContain("example.com");
  expect(readdirSync(folder)).toHaveLength(4);
});

test("--fail-on gates on signatures, here from standard input", async () => {
  const run = spawnBinary(["analyze", "-", "--fail-on", "tool_loop,guardrail_block"]);
  run.child.stdin.end(tracesRequest(blockedTrace().spans));
  expect(await run.exited).toBe(2);
  expect(run.stdout).toContain("guardrail_block: 1 alert");
  expect(run.stderr).toBe("failed: guardrail_block was found once\n");
});

test("--baseline gates on growth a trace", async () => {
  const folder = folderWith({
    "before.pb": tracesRequest([call(["a"])]),
    "more-runs.pb": tracesRequest([call(["a"]), call(["b"], { input: 12_000 })]),
    "longer.pb": tracesRequest([call(["a"], { input: 12_000 })]),
  });
  const analyze = (...args) => runBinary(["analyze", ...args], { folder });
  writeFileSync(join(folder, "baseline.json"), (await analyze("before.pb", "--json")).stdout);
  expect((await analyze("more-runs.pb", "--baseline", "baseline.json", "--fail-on", "any")).code).toBe(0);
  const { code, stderr } = await analyze("longer.pb", "--baseline", "baseline.json");
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/prompt_tokens a trace grew by 20\.0%.*\n.*cost a trace grew/),
  ]);
});

test("a config's processors apply, and its sampler hides nothing", async () => {
  const config = `
receivers: {otlp: {protocols: {http: }}}
processors:
  attributes: {actions: [{action: update, key: gen_ai.usage.input_tokens, value: 20000}]}
  detect: {notify: [file]}
  tail_sampling: {policies: [{name: errors, type: status_code, status_code: {status_codes: [ERROR]}}]}
exporters: {file: {path: out.jsonl}}
service: {pipelines: {traces: {receivers: [otlp], processors: [attributes, detect, tail_sampling], exporters: [file]}}}`;
  const folder = folderWith({ "config.yaml": config, "a.pb": tracesRequest([call(["a"]), ...blockedTrace().spans]) });
  const { stdout, stderr } = await runBinary(["analyze", "a.pb", "--json", "--config", "config.yaml"], { folder });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({
    signatures: { guardrail_block: { alerts: 1 } },
    per_trace: { cost: expect.closeTo(0.05 / 2, 5) },
  });
});

test.for([
  [["empty.pb"], "no spans"],
  [["missing.pb"], "cannot read missing.pb"],
  [["empty.pb", "--fail-on", "tool_lop"], "tool_loop"],
  [["empty.pb", "--baseline", "empty.pb"], "cannot use the baseline"],
])("a gate never passes on %j", async ([args, message]) => {
  const { code, stderr } = await runBinary(["analyze", ...args], { folder: folderWith({ "empty.pb": "" }) });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});
