import { type Context, describeError, type Receipt } from "../../component/index.js";
import { freeAllocation } from "../../component/kafka/index.js";
import { type Batch, halve } from "../../otlp/index.js";
import type { Config } from "./config.js";
import type { Producer } from "./producer.js";
import { recordsOf } from "./records.js";

/** One request on its way to many partitions. What one of them has taken is never written again. */
export class Delivery {
  private unsent: readonly Batch[];
  private rejected = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly request: Batch,
    private readonly producer: Producer,
    private readonly config: Config,
    private readonly context: Context,
  ) {
    this.unsent = [request];
  }

  /** Throws if something is left for another attempt, which then waits for this one to end. */
  attempt(abort: AbortSignal): Promise<Receipt> {
    const attempt = this.last.then(() => this.writeUnsent(abort));
    this.last = attempt.catch(() => {});
    return attempt;
  }

  private async writeUnsent(abort: AbortSignal): Promise<Receipt> {
    const later: Batch[] = [];
    let cause: unknown;
    for (let parts = this.unsent; parts.length > 0; ) {
      const records = parts.flatMap((part) => recordsOf(part, this.config));
      const smaller: Batch[] = [];
      // Halves must not be packed into one batch again.
      const rounds = parts === this.unsent ? [records] : records.map((record) => [record]);
      for (const round of rounds) {
        for (const { records: refused, remedy, error } of await this.producer.write(round, abort)) {
          const own = refused.map(({ part }) => part);
          const [only] = own as [Batch];
          if (remedy === "retry") {
            later.push(...own);
            cause ??= error;
          } else if (remedy === "permanent") for (const part of own) await this.reject(part, error);
          else if (own.length > 1) smaller.push(...own);
          else if (only.count > 1) smaller.push(...halve(only));
          else await this.reject(only, error);
        }
      }
      for (const { part, value } of records) if (part !== this.request) freeAllocation(value);
      parts = smaller;
    }
    this.unsent = later;
    if (later.length > 0) throw cause;
    return { rejected: this.rejected };
  }

  private async reject(part: Batch, error: unknown): Promise<void> {
    const reason = describeError(error);
    await this.context.storage.setAside(part.signal, part.encode(), reason);
    this.rejected += part.count;
    this.context.log.error(
      { items: part.count, reason },
      "Kafka refuses this for good, so it is kept as a dead letter",
    );
  }
}
