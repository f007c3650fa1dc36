import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";

export const peerFile = (path) => join(import.meta.dirname, "../peers", path);

/** Runs a peer's `install.sh`, and returns the program that it prints. */
const install = async (name) => (await promisify(execFile)(peerFile(`${name}/install.sh`))).stdout.trim();

/** Installs a server, starts it in a folder of its own, waits until `ready` stops throwing, and returns what stops it. */
export async function startPeer(name, launch, ready) {
  const program = await install(name);
  const folder = mkdtempSync(join(tmpdir(), "agentcol-peer-"));
  const { args, env } = launch(folder);
  const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  async function stop() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  await Promise.race([
    vi.waitFor(ready, { timeout: 600_000, interval: 500 }),
    exited.then(() => Promise.reject(new Error("it exited"))),
  ]).catch(async (cause) => {
    await stop();
    throw new Error(`${program} did not start:\n${output.slice(-3000)}`, { cause });
  });
  return stop;
}
