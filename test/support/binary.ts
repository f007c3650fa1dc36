import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

export const BINARY = join(import.meta.dirname, "../../dist/src/cli/main.js");

/** A folder that goes when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "agentcol-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Below the range that the kernel gives to outgoing connections, so that none takes it meanwhile. */
export async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    const free = await once(server, "listening").then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
}

/** An `otlp` receiver's config on free ports, and where to send to it. */
export async function otlpReceiver() {
  const [grpc, http] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  return { config: { protocols: { grpc: { endpoint: grpc }, http: { endpoint: http } } }, grpc, url: `http://${http}` };
}

/** Starts the built binary, which is killed when the test ends. */
export function spawnBinary(args, { folder = scratchFolder(), env = {} } = {}) {
  const child = spawn(process.execPath, [BINARY, ...args], { cwd: folder, env: { ...process.env, ...env } });
  const run = {
    child,
    folder,
    stdout: "",
    stderr: "",
    exited: once(child, "close").then(([code]) => code),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return run.exited;
    },
  };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      run[stream] += text;
    });
  }
  onTestFinished(() => run.stop("SIGKILL"));
  return run;
}

/** Runs a command to its end. */
export async function runBinary(args, options = {}) {
  const run = spawnBinary(args, options);
  const code = await run.exited;
  return { ...run, code };
}

/** Starts the collector on a config, given as YAML or as an object, and waits until it is ready. */
export async function startBinary(config, { folder = scratchFolder(), env = {}, args = [] } = {}) {
  writeFileSync(join(folder, "config.yaml"), typeof config === "string" ? config : stringify(config));
  const run = spawnBinary(["--config", "config.yaml", ...args], { folder, env });
  await new Promise((resolve, reject) => {
    run.child.stderr.on("data", () => run.stderr.includes("Everything is ready") && resolve(undefined));
    run.exited.then(() => reject(new Error(`The collector did not start:\n${run.stderr}`)));
  });
  return run;
}
