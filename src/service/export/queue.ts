import type { Batching } from "../../component/index.js";
import { type AnyBatch, Batch, cut } from "../../otlp/index.js";
import type { StoredEntry, StoreShelf } from "../../store/index.js";

export interface QueueOptions {
  readonly batching: Required<Batching>;
  readonly concurrency: number;
  /** Deals with entries that were taken from the shelf, and removes them or puts them back. It never rejects. */
  dispatch(entries: StoredEntry[]): Promise<void>;
}

/** Joining copies, and past this size saves nothing. */
const AMPLE_BYTES = 1 << 20;

/** Decides when the entries on a shelf go out, and which go together. */
export class Queue {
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
    this.running = true;
    this.shelf.listener = () => this.pump();
    this.shelf.hurry = () => this.expire();
    this.pump();
  }

  /** Takes nothing more. `idle` then waits only for what is in flight. */
  halt(): void {
    if (this.running) this.shelf.listener = this.shelf.hurry = undefined;
    this.running = false;
    this.pump();
  }

  /** Sends without waiting for company, and resolves when nothing is left. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.idleCallbacks.push(resolve);
      this.pump();
    });
  }

  private pump(): void {
    const { batching, concurrency, dispatch } = this.options;
    const { waiting } = this.shelf;
    while (this.running && waiting.first && this.inFlight < concurrency) {
      const enough = waiting.bytes >= batching.minBytes || waiting.items >= batching.minItems;
      if (!enough && !this.overdue && this.idleCallbacks.length === 0) break;
      this.inFlight++;
      void dispatch(this.take()).then(() => {
        this.inFlight--;
        this.pump();
      });
    }
    if (this.running && waiting.first) {
      if (!this.overdue) this.timer ??= setTimeout(() => this.expire(), batching.wait);
      return;
    }
    this.overdue = false;
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.inFlight === 0) for (const resolve of this.idleCallbacks.splice(0)) resolve();
  }

  private expire(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.overdue = true;
    this.pump();
  }

  /** The oldest entries that fit one request together, or a single one of any size. */
  private take(): StoredEntry[] {
    const { minBytes, maxBytes, maxItems } = this.options.batching;
    const { waiting } = this.shelf;
    const entries: StoredEntry[] = [];
    let bytes = 0;
    let items = 0;
    for (let entry = waiting.first; entry && bytes < Math.max(minBytes, AMPLE_BYTES); entry = waiting.first) {
      bytes += entry.bytes;
      items += entry.count;
      if (entries.length > 0 && (bytes > maxBytes || items > maxItems)) break;
      entries.push(entry);
      this.shelf.take(entry);
    }
    return entries;
  }
}

/** Joins and cuts stored batches into requests, each of one signal and one tenant. */
export function requestsOf(batches: readonly AnyBatch[], batching: Required<Batching>): AnyBatch[] {
  const groups = new Map<string, [Batch, ...Batch[]]>();
  for (const batch of batches) {
    const key = batch.signal + JSON.stringify(batch.metadata);
    const group = groups.get(key);
    if (group) group.push(batch);
    else groups.set(key, [batch]);
  }
  return [...groups.values()].flatMap((group) => cut(Batch.concat(group), batching) as AnyBatch[]);
}
