import type { Batching, Entry, Transaction } from "../../component/index.js";
import { type AnyBatch, Batch, cut } from "../../otlp/index.js";
import type { StoreShelf } from "../../store/index.js";

export interface QueueOptions {
  readonly batching: Required<Batching>;
  readonly concurrency: number;
  /** Sends the requests, then removes the entries they were made from. It never rejects. */
  dispatch(requests: AnyBatch[], entries: Entry[]): Promise<void>;
}

/** Decides when the entries on a shelf go out, and in which requests. */
export class Queue {
  /** Committed and not yet in flight, oldest first. */
  private readonly waiting = new Set<Entry>();
  private waitingBytes = 0;
  private waitingItems = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Whether something waiting has waited long enough. */
  private overdue = true;
  private running = false;
  private idleCallbacks: (() => void)[] = [];
  inFlight = 0;

  constructor(
    readonly shelf: StoreShelf,
    private readonly options: QueueOptions,
  ) {}

  start(): void {
    for (const entry of this.shelf.entries()) this.join(entry);
    this.running = true;
    this.pump();
  }

  /** Sends nothing more. `idle` then waits only for the requests in flight. */
  halt(): void {
    this.running = false;
    clearTimeout(this.timer);
    this.pump();
  }

  /** Sends without waiting for company, and resolves when nothing is left. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.idleCallbacks.push(resolve);
      this.pump();
    });
  }

  add(transaction: Transaction, batch: AnyBatch): void {
    const entry = this.shelf.force(transaction, batch);
    transaction.onCommit(() => {
      this.join(entry);
      this.pump();
    });
  }

  /** Takes the oldest waiting entries off the shelf, to free `bytes`. */
  evict(transaction: Transaction, bytes: number): Entry[] {
    const evicted: Entry[] = [];
    let freed = 0;
    for (const entry of this.waiting) {
      if (freed >= bytes) break;
      freed += entry.bytes;
      evicted.push(entry);
      this.leave(entry);
      this.shelf.remove(transaction, entry);
      transaction.onAbort(() => this.join(entry));
    }
    return evicted;
  }

  private pump(): void {
    const { batching, concurrency, dispatch } = this.options;
    while (this.running && this.waiting.size > 0 && this.inFlight < concurrency) {
      const enough = this.waitingBytes >= batching.minBytes || this.waitingItems >= batching.minItems;
      if (!enough && !this.overdue && this.idleCallbacks.length === 0) break;
      this.inFlight++;
      void dispatch(...this.take()).then(() => {
        this.inFlight--;
        this.pump();
      });
    }
    if (this.running && this.waiting.size > 0) {
      if (!this.overdue) this.timer ??= setTimeout(() => this.expire(), batching.wait);
      return;
    }
    this.overdue = false;
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.inFlight === 0) for (const resolve of this.idleCallbacks.splice(0)) resolve();
  }

  private expire(): void {
    this.timer = undefined;
    this.overdue = true;
    this.pump();
  }

  /** The oldest entries that fit one request together, or a single one cut into several. */
  private take(): [requests: AnyBatch[], entries: Entry[]] {
    const { batching } = this.options;
    const entries: Entry[] = [];
    const groups = new Map<string, [Batch, ...Batch[]]>();
    let bytes = 0;
    let items = 0;
    for (const entry of this.waiting) {
      bytes += entry.bytes;
      items += entry.count;
      if (entries.length > 0 && (bytes > batching.maxBytes || items > batching.maxItems)) break;
      entries.push(entry);
      this.leave(entry);
      const batch = this.shelf.read(entry);
      if (!batch) continue;
      // A request has one signal and one tenant.
      const key =
        batch.signal + batching.metadataKeys.map((name) => JSON.stringify(batch.metadata?.[name] ?? [])).join();
      const group = groups.get(key);
      if (group) group.push(batch);
      else groups.set(key, [batch]);
    }
    return [[...groups.values()].flatMap((group) => cut(Batch.concat(group), batching) as AnyBatch[]), entries];
  }

  private join(entry: Entry): void {
    this.waiting.add(entry);
    this.waitingBytes += entry.bytes;
    this.waitingItems += entry.count;
  }

  private leave(entry: Entry): void {
    this.waiting.delete(entry);
    this.waitingBytes -= entry.bytes;
    this.waitingItems -= entry.count;
  }
}
