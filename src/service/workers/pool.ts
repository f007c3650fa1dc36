import type { Lifecycle } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import type { Handler } from "../chain.js";
import { type Plan, statelessFactory } from "../plan.js";
import type { Surroundings } from "../surroundings.js";
import { threadCount } from "./config.js";
import type { WorkerSetup } from "./messages.js";
import { Thread } from "./thread.js";

/** A smaller batch is done sooner than it is handed over. */
const MIN_BYTES = 16 << 10;
/** Enough that a worker does not run dry while the main thread is busy with a batch of its own. */
const MAX_LOAD = 3;
/** The wait before a worker that could not even start is tried again. */
const RESTART_DELAY = 1000;

/** Worker threads for stateless processors. The main thread joins in when they all have enough to do. */
export class WorkerPool implements Lifecycle {
  private readonly threads = new Set<Thread>();
  private readonly restarts = new Set<NodeJS.Timeout>();
  private running = false;

  private constructor(
    private readonly size: number,
    private readonly setup: WorkerSetup,
    private readonly surroundings: Surroundings,
  ) {}

  /** Nothing if the plan has no use for workers. */
  static for(plan: Plan, surroundings: Surroundings): WorkerPool | undefined {
    const { log, secret } = surroundings;
    const size = threadCount(plan.service.workers) - 1;
    if (size === 0 || ![...plan.processors.values()].some(statelessFactory)) return undefined;
    if (plan.snapshot)
      return new WorkerPool(size, { snapshot: plan.snapshot, secret, logLevel: log.level }, surroundings);
    log.warn("service.workers has no effect on components that a program passes in; list them under plugins");
    return undefined;
  }

  async start(): Promise<void> {
    this.running = true;
    await Promise.all(Array.from({ length: this.size }, () => this.spawn().started));
  }

  async stop(reason: "shutdown" | "reload" = "shutdown"): Promise<void> {
    this.running = false;
    for (const restart of this.restarts) clearTimeout(restart);
    await Promise.all([...this.threads].map((thread) => thread.stop(reason)));
  }

  /** Runs `processors` on a worker, or as `inline` here. Batches leave in the order in which they came. */
  handlerFor(processors: readonly string[], inline: Handler): Handler {
    let last: Promise<unknown> = Promise.resolve();
    const process = async (batch: AnyBatch) => {
      const thread = this.idlest();
      if (!thread) return inline(batch);
      const encoded = batch.fork() as AnyBatch;
      return encoded.encode().length < MIN_BYTES ? inline(encoded) : thread.run(processors, encoded);
    };
    return (batch) => {
      const result = process(batch);
      const turn = Promise.allSettled([last, result]).then(() => {});
      last = turn;
      return turn.then(() => result);
    };
  }

  private idlest(): Thread | undefined {
    let idlest: Thread | undefined;
    for (const thread of this.threads) if (thread.ready && thread.load < (idlest?.load ?? MAX_LOAD)) idlest = thread;
    return idlest;
  }

  private spawn(): Thread {
    const { log, meter } = this.surroundings;
    const thread = new Thread(this.setup, log, meter);
    this.threads.add(thread);
    const delay = thread.started.then(
      () => 0,
      () => RESTART_DELAY,
    );
    Promise.all([thread.ended, delay]).then(([reason, wait]) => {
      this.threads.delete(thread);
      if (!this.running) return;
      log.error({ error: reason }, "A worker thread died; its requests are refused for now, and it is replaced");
      meter.counter("agentcol_worker_deaths_total", "Worker threads that died and were replaced.").inc();
      const restart = setTimeout(() => this.restarts.delete(restart) && this.spawn(), wait);
      this.restarts.add(restart);
    });
    return thread;
  }
}
