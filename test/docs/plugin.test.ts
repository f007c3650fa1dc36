import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromJson } from "agentcol";
import { expect, test } from "vitest";
import { otlpReceiver, scratchFolder, startBinary } from "../support/binary.js";
import { codeBlocks, ROOT } from "../support/docs.js";
import { post } from "../support/network.js";
import { spansOf, tracesRequest } from "../support/otlp.js";

test("the plugin in the manual runs as printed", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/agentcol"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  writeFileSync(join(folder, "drop-embeddings.js"), codeBlocks("docs/plugins.md", "js")[0]);
  const receiver = await otlpReceiver();
  const args = ["--set", `receivers.otlp=${JSON.stringify(receiver.config)}`];
  const run = await startBinary(codeBlocks("docs/plugins.md", "yaml")[0], { folder, args });

  const attributes = { "gen_ai.operation.name": "embeddings" };
  await post(
    receiver.url,
    "traces",
    tracesRequest([
      { name: "dropped", attributes },
      { name: "failed", attributes, status: { code: 2 } },
      { name: "other" },
    ]),
  );
  await run.stop();
  expect(spansOf(fromJson("traces", readFileSync(join(folder, "spans.jsonl")))).map(({ name }) => name)).toEqual([
    "failed",
    "other",
  ]);
});
