import { execFile } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/binary.js";
import { codeBlocks, ROOT } from "../support/docs.js";

const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
  );

test("installed from its tarball without ONNX, it runs the demo and a TypeScript plugin", async () => {
  const folder = scratchFolder();
  const [{ filename }] = JSON.parse(
    await run(ROOT, "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", folder),
  );
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  await run(folder, "npm", "install", "--ignore-scripts", `./${filename}`, "@types/node@20");
  await run(
    folder,
    "rm",
    "-rf",
    "node_modules/onnxruntime-node",
    "node_modules/tokenizers",
    "node_modules/@huggingface",
  );
  // Compiling RE2 again would take minutes and show nothing about this package.
  const addon = "node_modules/re2/build/Release/re2.node";
  cpSync(join(ROOT, addon), join(folder, addon));
  const agentcol = join(folder, "node_modules/.bin/agentcol");

  expect(await run(folder, agentcol, "demo")).toMatch(/tool_loop.*<CREDIT_CARD:/s);
  expect(existsSync(join(folder, "node_modules/agentcol/config/schema.json"))).toBe(true);

  writeFileSync(join(folder, "drop-embeddings.ts"), codeBlocks("docs/plugins.md", "js")[0]);
  writeFileSync(join(folder, "config.yaml"), codeBlocks("docs/plugins.md", "yaml")[0]);
  await run(
    folder,
    join(ROOT, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "drop-embeddings.ts",
  );
  expect(await run(folder, agentcol, "validate", "--config", "config.yaml")).toContain("valid");
}, 600_000);
