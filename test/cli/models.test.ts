import { hash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { startRedact } from "../processors/redact/support.js";
import { toyModelFiles } from "../processors/redact/toy-model.js";
import { scratchFolder, spawnBinary } from "../support/binary.js";

const COMMIT = "c0ffee".padEnd(40, "0");
const files = Object.fromEntries(
  Object.entries(toyModelFiles()).map(([name, content]) => [
    name === "model.onnx" ? "onnx/model_quantized.onnx" : name,
    Buffer.from(content),
  ]),
);
const sha256 = hash("sha256", files["onnx/model_quantized.onnx"]);

/** A hub with the one model `acme/toy`, which lists `listedHash` for its graph. */
async function startHub(listedHash = sha256) {
  const tree = Object.entries(files).map(([path, { length: size }]) => ({
    type: "file",
    path,
    size,
    lfs: path.endsWith(".onnx") ? { oid: listedHash } : undefined,
  }));
  const requests = [];
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://hub").pathname;
    requests.push(path);
    const file = files[path.replace(`/acme/toy/resolve/${COMMIT}/`, "")];
    if (path === "/api/models/acme/toy/revision/main") response.end(JSON.stringify({ id: "acme/toy", sha: COMMIT }));
    else if (path === `/api/models/acme/toy/tree/${COMMIT}`) response.end(JSON.stringify(tree));
    else if (file) response.end(file);
    else response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return {
    requests,
    env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, AGENTCOL_MODELS: scratchFolder() },
  };
}

test("a pull prints a config that pins the model, which then loads without the hub unless it was changed", async () => {
  const { env, requests } = await startHub();
  const run = spawnBinary(["models", "pull", "acme/toy"], { env });
  expect(await run.exited, run.stderr).toBe(0);
  const { redact } = parse(run.stdout).processors;
  expect(redact.ner).toEqual({ model: "acme/toy", revision: COMMIT, file: "onnx/model_quantized.onnx", sha256 });

  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  requests.length = 0;
  await startRedact(redact);
  expect(requests).toEqual([]);
  writeFileSync(join(env.AGENTCOL_MODELS, "acme/toy", redact.ner.file), "changed");
  await expect(startRedact({ ner: { model: "acme/toy" } })).rejects.toThrow(`where ${sha256} was expected`);
});

test("a download with the wrong hash is not kept", async () => {
  const { env } = await startHub("0".repeat(64));
  const run = spawnBinary(["models", "pull", "acme/toy"], { env });
  expect([await run.exited, run.stderr]).toEqual([1, expect.stringContaining(`has the SHA-256 ${sha256}`)]);
  expect(readdirSync(join(env.AGENTCOL_MODELS, "acme/toy/onnx"))).toEqual([]);
});

test("a model that the hub lacks is named in the error", async () => {
  const run = spawnBinary(["models", "pull", "acme/none"], await startHub());
  expect([await run.exited, run.stderr]).toEqual([1, expect.stringContaining("could not pull acme/none")]);
});
