import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../support/binary.js";

/**
 * A folder whose disk can be filled: a small tmpfs for a user who may mount one, and for any other
 * a limit on the size of the collector's files.
 */
export function fillableDisk() {
  const folder = scratchFolder();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=128m", "tmpfs", folder]).status !== 0) {
    const limit = (pid, bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
    return { folder, kind: "file size limit", fill: (pid) => limit(pid, 8192), free: (pid) => limit(pid, "unlimited") };
  }
  onTestFinished(() => void execFileSync("umount", ["--lazy", folder]));
  const filler = join(folder, "filler");
  return {
    folder,
    kind: "tmpfs",
    fill() {
      const { bavail, bsize } = statfsSync(folder);
      try {
        writeFileSync(filler, Buffer.alloc((bavail + 1) * bsize));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(filler),
  };
}
