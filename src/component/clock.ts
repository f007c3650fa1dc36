/** Time as components see it, so that tests and offline analysis can run it themselves. */
export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Runs `task` every `interval` milliseconds, never twice at once, until the returned function is called. */
  every(interval: number, task: () => void | Promise<void>): () => Promise<void>;
}

export const systemClock: Clock = {
  now: Date.now,
  every(interval, task) {
    let running: Promise<void> | undefined;
    const timer = setInterval(() => {
      running ??= Promise.resolve(task()).finally(() => {
        running = undefined;
      });
    }, interval);
    return async () => {
      clearInterval(timer);
      await running;
    };
  },
};

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  private readonly timers = new Set<{ due: number; interval: number; task: () => void | Promise<void> }>();

  constructor(private time = 0) {}

  now(): number {
    return this.time;
  }

  every(interval: number, task: () => void | Promise<void>): () => Promise<void> {
    const timer = { due: this.time + interval, interval, task };
    this.timers.add(timer);
    return async () => void this.timers.delete(timer);
  }

  /** Jumps ahead, then runs each task that fell due once, in the order they were registered. */
  async advance(milliseconds: number): Promise<void> {
    this.time += milliseconds;
    for (const timer of this.timers) {
      if (timer.due > this.time) continue;
      timer.due = this.time + timer.interval;
      await timer.task();
    }
  }
}
