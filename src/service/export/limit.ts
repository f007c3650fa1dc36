import type { ExporterSettings, Transaction } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import type { StoreShelf } from "../../store/index.js";

type Amount = Pick<StoreShelf, "length" | "items" | "bytes">;

const UNITS = { requests: "length", items: "items", bytes: "bytes" } as const;

/** How much a queue may hold: its part of the store, and `queue_size` if that is set. */
export class Limit {
  private readonly unit: keyof Amount;

  constructor(private readonly settings: ExporterSettings["sending_queue"]) {
    this.unit = settings.queue_size ? UNITS[settings.sizer] : "bytes";
  }

  size(shelf: StoreShelf): number {
    return shelf[this.unit];
  }

  capacity(shelf: StoreShelf): number {
    return this.settings.queue_size ?? shelf.capacity;
  }

  /** From 0 to 1, by whichever limit is nearer. */
  fullness(shelf: StoreShelf): number {
    return Math.min(1, Math.max(this.size(shelf) / this.capacity(shelf), shelf.bytes / shelf.capacity) || 0);
  }

  admits(shelf: StoreShelf, batch: AnyBatch): boolean {
    return shelf.length === 0 || (shelf.hasRoomFor(batch.encode().length) && this.excess(shelf, batch) <= 0);
  }

  /** Adds the batch in place of the oldest data that is not being sent. */
  displace(shelf: StoreShelf, batch: AnyBatch, transaction: Transaction): void {
    let excess = this.excess(shelf, batch);
    for (let oldest = shelf.waiting.first; oldest && excess > 0; oldest = shelf.waiting.first) {
      excess -= this.measure(oldest.count, oldest.bytes);
      shelf.drop(transaction, oldest, "queue_full");
    }
    shelf.displace(transaction, batch, "queue_full");
  }

  private excess(shelf: StoreShelf, batch: AnyBatch): number {
    const { queue_size = Number.POSITIVE_INFINITY } = this.settings;
    return this.size(shelf) + this.measure(batch.count, batch.encode().length) - queue_size;
  }

  private measure(items: number, bytes: number): number {
    return { length: 1, items, bytes }[this.unit];
  }
}
