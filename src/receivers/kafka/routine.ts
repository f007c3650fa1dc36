import type { Logger } from "pino";
import { describeError } from "../../component/index.js";

const FIRST_RETRY_DELAY = 100;
const MAX_RETRY_DELAY = 2000;
const WARNING_INTERVAL = 30_000;

/** A step that is repeated until it is stopped, with growing waits while it fails. */
export class Routine {
  readonly ended: Promise<void>;
  private stopped = false;
  private woken = false;
  private interrupt: (() => void) | undefined;

  /** `step` returns how many milliseconds to wait before the next. A failure is logged as `complaint`. */
  constructor(step: () => Promise<number>, log: Logger, complaint: string) {
    this.ended = Promise.resolve().then(() => this.run(step, log, complaint));
  }

  /** Runs the next step without the wait. */
  wake(): void {
    this.woken = true;
    this.interrupt?.();
  }

  stop(): void {
    this.stopped = true;
    this.wake();
  }

  private async run(step: () => Promise<number>, log: Logger, complaint: string): Promise<void> {
    let retryDelay = FIRST_RETRY_DELAY;
    let warnedAt = Number.NEGATIVE_INFINITY;
    while (!this.stopped) {
      this.woken = false;
      try {
        await this.wait(await step());
        retryDelay = FIRST_RETRY_DELAY;
      } catch (error) {
        // Leaders and coordinators move as a matter of course, so only a failure that lasts is worth a warning.
        const lasting = retryDelay > 4 * FIRST_RETRY_DELAY && performance.now() - warnedAt > WARNING_INTERVAL;
        if (lasting) warnedAt = performance.now();
        if (!this.stopped) log[lasting ? "warn" : "debug"]({ error: describeError(error) }, complaint);
        this.woken = this.stopped;
        await this.wait(retryDelay);
        retryDelay = Math.min(2 * retryDelay, MAX_RETRY_DELAY);
      }
    }
  }

  private async wait(time: number): Promise<void> {
    if (this.woken || time <= 0) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.interrupt = resolve;
      timer = setTimeout(resolve, time);
    });
    clearTimeout(timer);
  }
}
