import { type Entry, type Note, OverloadedError, type Shelf, type Transaction } from "../component/index.js";
import { type AnyBatch, Batch } from "../otlp/index.js";
import type { Backend } from "./backend.js";
import type { Custody } from "./custody.js";
import { ENTRY_OVERHEAD, EntryList, StoredEntry } from "./entry.js";
import { isDeadLetters } from "./names.js";
import type { Claim, Quota } from "./quota.js";
import type { StoreTransaction } from "./transaction.js";

export type DropReason = "queue_full" | "dead_letters_full" | "purged" | "damaged";

export interface ShelfSurroundings {
  readonly backend: Backend;
  readonly quota: Quota;
  readonly custody: Custody;
  now(): number;
  countDropped(shelf: string, reason: DropReason, items: number): void;
}

export class StoreShelf implements Shelf {
  /** These three include what transactions under way have added. */
  bytes = 0;
  items = 0;
  length = 0;
  /** The committed entries that nobody has taken, oldest first. */
  readonly waiting = new EntryList((id) => this.store.backend.note(id));
  /** Called when `waiting` has grown. */
  listener: (() => void) | undefined;
  /** Has what is waiting sent now, whatever the batching. */
  hurry: (() => void) | undefined;
  /** Those that are being sent or removed. */
  private readonly taken = new EntryList(this.waiting.noteOf);

  constructor(
    readonly name: string,
    private readonly store: ShelfSurroundings,
  ) {}

  get capacity(): number {
    return this.store.quota.capacityOf(this);
  }

  get oldest(): StoredEntry | undefined {
    let oldest = this.waiting.first;
    for (const entry of this.taken.toArray()) if (!oldest || entry.id < oldest.id) oldest = entry;
    return oldest;
  }

  /** With no claim, the shelf keeps what it holds and gives up its part of the store. */
  claim(claim: Claim | undefined): this {
    this.store.quota.set(this, claim);
    return this;
  }

  /** An empty shelf takes a batch of any size, or that batch could never get through. */
  hasRoomFor(bytes: number): boolean {
    return this.length === 0 || this.bytes + bytes + ENTRY_OVERHEAD <= this.capacity;
  }

  add(transaction: Transaction, batch: AnyBatch, note?: Note): Entry {
    const frozen = batch.fork() as AnyBatch;
    if (!this.hasRoomFor(frozen.encode().length)) throw new OverloadedError(`${this.name} is full`);
    return this.force(transaction, frozen, note);
  }

  /** `add` without the quota, for an owner that makes room itself. */
  force(transaction: Transaction, batch: AnyBatch, note?: Note): StoredEntry {
    const pending = transaction as StoreTransaction;
    const { quota } = this.store;
    const bytes = batch.encode();
    const entry = new StoredEntry(batch.signal, batch.count, bytes.length, this.store.now(), note);
    const newBytes = pending.add({ bytes, metadata: batch.metadata }, { shelf: this.name, entry }) ? bytes.length : 0;
    if (!isDeadLetters(this.name)) pending.undelivered.push(entry);
    quota.used += newBytes;
    this.tally(entry, 1);
    pending.onCommit(() => {
      if (this.store.backend.durable) entry.unsavedNote = undefined;
      this.waiting.append(entry);
      this.listener?.();
    });
    pending.onAbort(() => {
      quota.used -= newBytes;
      this.tally(entry, -1);
    });
    return entry;
  }

  /** Adds a batch whatever the quota, and drops the oldest entries to make up for it. */
  displace(transaction: Transaction, batch: AnyBatch, reason: DropReason, note?: Note): void {
    let excess = this.bytes - this.taken.bytes + batch.encode().length + ENTRY_OVERHEAD - this.capacity;
    for (let oldest = this.waiting.first; oldest && excess > 0; oldest = this.waiting.first) {
      excess -= oldest.bytes + ENTRY_OVERHEAD;
      this.drop(transaction, oldest, reason);
    }
    this.force(transaction, batch, note);
  }

  read(entry: Entry): AnyBatch | undefined {
    const { list, blobId, signal, count } = entry as StoredEntry;
    const blob = this.store.backend.blob(blobId);
    if (!blob && list) this.store.countDropped(this.name, "damaged", count);
    return blob && (Batch.trusted(signal, blob.bytes, count, blob.metadata) as AnyBatch);
  }

  remove(transaction: Transaction, entry: Entry): void {
    const stored = entry as StoredEntry;
    if (stored.list === this.waiting) {
      this.take(stored);
      transaction.onAbort(() => this.putBack([stored]));
    }
    (transaction as StoreTransaction).removed.push(stored);
    transaction.onCommit(() => {
      if (!stored.list) return;
      stored.list.remove(stored);
      this.tally(stored, -1);
    });
  }

  /** Removes an entry that was not delivered, and counts it. */
  drop(transaction: Transaction, entry: StoredEntry, reason: DropReason): void {
    transaction.onCommit(() => {
      if (entry.list) this.store.countDropped(this.name, reason, entry.count);
      this.store.custody.end(entry);
    });
    this.remove(transaction, entry);
  }

  entries(): StoredEntry[] {
    return [...this.taken.toArray(), ...this.waiting.toArray()].sort((a, b) => a.id - b.id);
  }

  /** Keeps an entry from others, until it is removed or put back. */
  take(entry: StoredEntry): void {
    this.taken.append(entry);
  }

  putBack(entries: readonly StoredEntry[]): void {
    for (const entry of [...entries].reverse()) if (entry.list === this.taken) this.waiting.restore(entry);
    this.listener?.();
  }

  /** Takes back an entry that an earlier run stored. */
  restore(entry: StoredEntry): void {
    this.waiting.append(entry);
    this.tally(entry, 1);
  }

  private tally({ bytes, count }: Entry, sign: 1 | -1): void {
    this.bytes += sign * (bytes + ENTRY_OVERHEAD);
    this.items += sign * count;
    this.length += sign;
    this.store.quota.used += sign * ENTRY_OVERHEAD;
  }
}
