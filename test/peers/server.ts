import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";

/** Runs a peer's install script, and returns the path that it prints. */
export async function install(peer: string): Promise<string> {
  const script = join(import.meta.dirname.replace(/\/dist(?=\/test\/peers$)/, ""), peer, "install.sh");
  return (await promisify(execFile)(script)).stdout.trim().split("\n").at(-1) as string;
}

/** A server process that can be stopped and started again on the same data and ports. */
export class Server {
  private running: { kill(signal: NodeJS.Signals): boolean; closed: Promise<unknown> } | undefined;

  constructor(
    private readonly command: readonly string[],
    private readonly readyLine: RegExp,
  ) {}

  async start(): Promise<void> {
    const [program = "", ...args] = this.command;
    const child = spawn(program, args);
    const kill = () => child.kill("SIGKILL");
    process.once("exit", kill);
    const closed = once(child, "close").finally(() => process.off("exit", kill));
    this.running = { kill: (signal) => child.kill(signal), closed };
    let output = "";
    await new Promise<void>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr])
        stream.on("data", (chunk) => {
          output = output.slice(-8000) + chunk;
          if (this.readyLine.test(output)) resolve();
        });
      closed.then(() => reject(new Error(`${program} did not start:\n${output}`)), reject);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.running?.kill(signal);
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.signal(signal);
    await this.running?.closed;
  }
}
