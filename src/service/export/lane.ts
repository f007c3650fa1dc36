import { type Batching, type Context, describeError, type Transaction } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import { type StoredEntry, type StoreShelf, Throttle } from "../../store/index.js";
import { Queue, requestsOf } from "./queue.js";
import { countItems, type Outcome, Sender, type SenderOptions } from "./sender.js";

export interface LaneOptions extends Pick<SenderOptions, "settings" | "send"> {
  readonly context: Context;
  readonly batching: Required<Batching>;
  readonly concurrency: number;
  readonly dead: StoreShelf;
  /** If given, the lane has no backend, and its data is handed to other lanes. */
  forward?(batch: AnyBatch, transaction: Transaction): void;
}

const STORE_RETRY_DELAY = 1000;

/** The way from one shelf to one backend. */
export class Lane {
  readonly queue: Queue;
  private readonly sender: Sender;
  private readonly waiters = new Set<() => void>();
  private readonly throttle = new Throttle();

  constructor(
    readonly shelf: StoreShelf,
    private readonly options: LaneOptions,
  ) {
    this.sender = new Sender({ ...options, onRetry: () => this.wake() });
    this.queue = new Queue(shelf, { ...options, dispatch: (entries) => this.dispatch(entries) });
  }

  get failing(): boolean {
    return this.sender.retrying > 0;
  }

  get stopped(): boolean {
    return this.sender.halted;
  }

  /** Gives the requests in flight `grace` milliseconds to finish. What is not delivered is back on the shelf when it resolves. */
  async stop(grace: number): Promise<void> {
    this.queue.halt();
    this.sender.halt();
    this.wake();
    const deadline = setTimeout(() => this.sender.abortAttempts(), grace);
    await this.queue.idle();
    clearTimeout(deadline);
  }

  /** Resolves once the condition holds, `limit` milliseconds have passed, or the lane stops. */
  until(condition: () => boolean, limit: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.waiters.delete(check);
        resolve();
      };
      const check = () => {
        if (this.stopped || condition()) finish();
      };
      const timer = setTimeout(finish, limit);
      this.waiters.add(check);
      check();
    });
  }

  private async dispatch(entries: StoredEntry[]): Promise<void> {
    const { context, batching, forward } = this.options;
    try {
      const batches = entries.flatMap((entry) => this.shelf.read(entry) ?? []);
      if (forward) {
        await this.replace(entries, (transaction) => {
          for (const batch of batches) forward(batch, transaction);
        });
        return;
      }
      const requests = requestsOf(batches, batching);
      const isWanted = () => entries.some(({ list }) => list);
      const outcome = await this.sender.deliver(requests, isWanted);
      if (requests.length > 0 && outcome.unsent[0] === requests[0]) this.shelf.putBack(entries);
      else if (isWanted()) await this.replace(entries, (transaction) => this.keep(outcome, transaction));
    } catch (error) {
      context.log.error({ error: describeError(error) }, "Queued data could not be read, and will be tried again");
      await this.sender.pause(this.options.settings.retry_on_failure.max_interval);
      this.shelf.putBack(entries);
    } finally {
      this.wake();
    }
  }

  /** Removes the entries and does `work` in one transaction, however long the store takes to accept it. */
  private async replace(entries: StoredEntry[], work: (transaction: Transaction) => void): Promise<void> {
    do {
      try {
        return await this.options.context.storage.transact((transaction) => {
          for (const entry of entries) this.shelf.remove(transaction, entry);
          work(transaction);
        });
      } catch {
        await this.sender.pause(STORE_RETRY_DELAY);
      }
    } while (!this.stopped);
    this.shelf.putBack(entries);
  }

  /** Stores what is left of entries that were sent in part, so that the delivered part is not sent again. */
  private keep({ refusals, unsent }: Outcome, transaction: Transaction): void {
    const { context, dead } = this.options;
    for (const batch of unsent) this.shelf.force(transaction, batch);
    for (const { batch, reason } of refusals) {
      dead.displace(transaction, batch, "dead_letters_full", reason);
      transaction.onCommit(() => {
        countItems(context, "send_failed", batch);
        if (!this.throttle.allows("refusal")) return;
        context.log.error(
          { items: batch.count, reason },
          "A request was refused for good, and is kept as a dead letter",
        );
      });
    }
  }

  private wake(): void {
    for (const check of this.waiters) check();
  }
}
