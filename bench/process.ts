import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";

export const AGENTCOL = [process.execPath, fileURLToPath(new URL("../src/cli/main.js", import.meta.url))];

const TICKS_PER_SECOND = 100;

/** A collector under measurement, in a scratch folder of its own. It reads Linux's /proc. */
export class CollectorProcess {
  private constructor(
    private readonly child: ChildProcess,
    readonly folder: string,
  ) {}

  static async start(
    command: readonly string[],
    config: object,
    folder = mkdtempSync(join(tmpdir(), "agentcol-bench-")),
  ): Promise<CollectorProcess> {
    writeFileSync(join(folder, "config.yaml"), stringify(config, { aliasDuplicateObjects: false }));
    const [program = "", ...args] = command;
    const child = spawn(program, [...args, "--config", "config.yaml"], {
      cwd: folder,
      stdio: ["ignore", "ignore", "pipe"],
    });
    process.once("exit", () => child.kill("SIGKILL")).setMaxListeners(0);
    await new Promise<void>((resolve, reject) => {
      let log = "";
      child.stderr.on("data", (chunk) => {
        log = log.slice(-4000) + chunk;
        if (log.includes("Everything is ready")) resolve();
      });
      child.on("exit", () => reject(new Error(`The collector did not start:\n${log}`)));
    });
    return new CollectorProcess(child, folder);
  }

  /** User and system time of all threads. */
  get cpuSeconds(): number {
    const [user, system] = this.proc("stat").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  }

  /** Resident memory less mapped files, which the kernel can drop at any time. */
  get anonymousMegabytes(): number {
    return Number(/RssAnon:\s*(\d+)/.exec(this.proc("status"))?.[1]) / 1024;
  }

  get residentMegabytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(this.proc("status"))?.[1]) / 1024;
  }

  async kill(signal: NodeJS.Signals): Promise<void> {
    if (this.child.kill(signal)) await once(this.child, "exit");
  }

  async remove(): Promise<void> {
    await this.kill("SIGTERM");
    rmSync(this.folder, { recursive: true, force: true });
  }

  private proc(file: string): string {
    return readFileSync(`/proc/${this.child.pid}/${file}`, "utf8");
  }
}
