import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { install } from "../peers/server.js";

let bin;
beforeAll(async () => {
  bin = await install("linters");
});

const check = async (program, ...args) =>
  (await promisify(execFile)(join(bin, program), args, { cwd: join(import.meta.dirname, "../../deploy") })).stdout;

test("the Compose file follows the Compose specification", async () => {
  expect(await check("check-jsonschema", "--builtin-schema", "vendor.compose-spec", "compose.yaml")).toContain("ok");
});

test("the Kubernetes manifests follow the API's schemas", async () => {
  const report = await check("kubernetes-validate", "--strict", "kubernetes/sidecar.yaml", "kubernetes/gateway.yaml");
  expect(report.match(/passed/g)).toHaveLength(5);
});
