import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import { describeError } from "../errors.js";

/** Something read from files, which is read again when asked for after `interval` milliseconds. */
export class Reloaded<T> {
  private value: T;
  private readAt = performance.now();

  constructor(
    private readonly read: () => T,
    private readonly interval: number,
    private readonly log?: Logger,
  ) {
    this.value = read();
  }

  /** The same object until the files change. While they cannot be read, the last good one holds. */
  get current(): T {
    if (this.interval > 0 && performance.now() - this.readAt >= this.interval) {
      this.readAt = performance.now();
      try {
        const fresh = this.read();
        if (!isDeepStrictEqual(fresh, this.value)) this.value = fresh;
      } catch (error) {
        this.log?.warn(
          { error: describeError(error) },
          "Credentials could not be read again, so the earlier ones stay in use",
        );
      }
    }
    return this.value;
  }
}
