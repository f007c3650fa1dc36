const INTERVAL = 60_000;

/** Keeps a fault that repeats from flooding the log. */
export class Throttle {
  private readonly lastByKey = new Map<string, number>();

  /** True once a minute for each key. Keys must be few. */
  allows(key: string): boolean {
    const now = performance.now();
    if (now - (this.lastByKey.get(key) ?? -INTERVAL) < INTERVAL) return false;
    this.lastByKey.set(key, now);
    return true;
  }
}
