import { type ChildProcess, fork } from "node:child_process";
import type { Word } from "./classifier.js";
import type { ModelFiles } from "./model-files.js";

export type Request = { files: ModelFiles; threads: number } | { passages: readonly string[] };
export type Reply = { words: Word[][] } | { error: string };

const LOAD_TIMEOUT = 300_000;

/**
 * A model in a process of its own, where inference cannot block the collector, a native crash cannot
 * take it down, and a call that hangs can be ended. Make one call at a time.
 */
export class Model {
  private child: ChildProcess | undefined;

  constructor(
    private readonly files: ModelFiles,
    private readonly threads: number,
    private readonly timeout: number,
  ) {}

  async load(): Promise<void> {
    const env = { ...process.env, TOKENIZERS_PARALLELISM: "false", ORT_DISABLE_TELEMETRY: "1" };
    const child = fork(new URL("child.js", import.meta.url), {
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      env,
    });
    this.child = child;
    // A call under way hears of these too; between calls, the next one starts a new process.
    for (const event of ["error", "exit"]) child.on(event, () => this.child === child && this.stop());
    await this.call({ files: this.files, threads: this.threads }, LOAD_TIMEOUT);
  }

  /** After a failure, the next call loads the model again. */
  async read(passages: readonly string[]): Promise<Word[][]> {
    if (!this.child) await this.load();
    return this.call({ passages }, this.timeout);
  }

  stop(): void {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }

  private async call(request: Request, timeout: number): Promise<Word[][]> {
    const { child } = this;
    if (!child) throw new Error("its process was stopped");
    const reply = await new Promise<Reply>((resolve) => {
      const timer = setTimeout(() => settle({ error: `no answer in ${timeout} ms` }), timeout);
      const ended = () => settle({ error: "its process ended" });
      function settle(reply: Reply): void {
        clearTimeout(timer);
        child?.off("message", settle).off("exit", ended).off("error", ended);
        resolve(reply);
      }
      child.on("message", settle).on("exit", ended).on("error", ended).send(request);
    });
    if ("words" in reply) return reply.words;
    this.stop();
    throw new Error(reply.error);
  }
}
