import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/binary.js";
import { tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";

test("the file exporter adds to what is there, ends a torn line, and rotates", async () => {
  const folder = scratchFolder();
  const path = join(folder, "spans.jsonl");
  writeFileSync(path, '{"torn');
  const { send, collector } = await startPipeline(
    {},
    {
      config: { exporters: { file: { path, rotation: { max_megabytes: 0.01 } } } },
      service: { pipelines: { traces: { receivers: ["in"], exporters: ["file"] } } },
    },
  );
  for (const name of ["a", "b", "c"]) {
    await send(tracesRequest([{ name, attributes: { filler: "x".repeat(4000) } }]));
    await collector.flush();
  }
  const files = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8").trimEnd().split("\n"));
  const nameIn = (line) => (line === '{"torn' ? "torn" : JSON.parse(line).resourceSpans[0].scopeSpans[0].spans[0].name);
  expect(files.map((lines) => lines.map(nameIn))).toEqual([["torn", "a", "b"], ["c"]]);
});
