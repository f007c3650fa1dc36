import { type Entry, type Note, OverloadedError, type Shelf, type Transaction } from "../component/index.js";
import { type AnyBatch, Batch, type Signal } from "../otlp/index.js";
import type { EntryRow } from "./backend.js";
import type { Blobs } from "./blobs.js";
import type { StoreTransaction } from "./transaction.js";

class StoredEntry implements Entry {
  constructor(
    readonly id: number,
    readonly blobId: number,
    readonly signal: Signal,
    readonly count: number,
    readonly bytes: number,
    readonly time: number,
    readonly note: Note | undefined = undefined,
  ) {}
}

export interface ShelfSurroundings {
  readonly blobs: Blobs;
  now(): number;
  capacityOf(shelf: StoreShelf): number;
  reportDamage(shelf: StoreShelf, entry: Entry): void;
}

export class StoreShelf implements Shelf {
  bytes = 0;
  /** This shelf's weight when the store's size is shared out; 0 while no component uses it. */
  share = 0;
  private readonly committed = new Set<StoredEntry>();
  private nextId = 1;

  constructor(
    readonly name: string,
    private readonly store: ShelfSurroundings,
  ) {}

  get capacity(): number {
    return this.store.capacityOf(this);
  }

  /** An empty shelf takes a batch of any size, or that batch could never get through. */
  hasRoomFor(bytes: number): boolean {
    return this.bytes === 0 || this.bytes + bytes <= this.capacity;
  }

  add(transaction: Transaction, batch: AnyBatch, note?: Note): Entry {
    const frozen = batch.fork() as AnyBatch;
    if (!this.hasRoomFor(frozen.encode().length)) throw new OverloadedError(`${this.name} is full`);
    return this.force(transaction, frozen, note);
  }

  /** `add` without the quota, for an owner that makes room itself. */
  force(transaction: Transaction, batch: AnyBatch, note?: Note): Entry {
    const pending = transaction as StoreTransaction;
    const bytes = batch.encode();
    const blobId = this.store.blobs.add(pending, { bytes, metadata: batch.metadata });
    const row: EntryRow = [blobId, batch.signal, batch.count, bytes.length, this.store.now()];
    if (note !== undefined) row.push(note);
    const entry = new StoredEntry(this.nextId++, ...row);
    this.bytes += entry.bytes;
    pending.writes.push({ to: "entries", shelf: this.name, id: entry.id, value: row });
    pending.onCommit(() => this.committed.add(entry));
    pending.onAbort(() => this.forget(entry));
    return entry;
  }

  read(entry: Entry): AnyBatch | undefined {
    const blob = this.store.blobs.read((entry as StoredEntry).blobId);
    if (!blob) this.store.reportDamage(this, entry);
    return blob && (Batch.trusted(entry.signal, blob.bytes, entry.count, blob.metadata) as AnyBatch);
  }

  remove(transaction: Transaction, entry: Entry): void {
    const stored = entry as StoredEntry;
    (transaction as StoreTransaction).writes.push({ to: "entries", shelf: this.name, id: stored.id });
    transaction.onCommit(() => {
      if (this.committed.delete(stored)) this.forget(stored);
    });
  }

  entries(): Iterable<Entry> {
    return this.committed;
  }

  /** Takes back an entry that an earlier run stored. */
  restore(id: number, row: EntryRow): void {
    const entry = new StoredEntry(id, ...row);
    this.store.blobs.retain(entry.blobId);
    this.committed.add(entry);
    this.bytes += entry.bytes;
    this.nextId = id + 1;
  }

  private forget(entry: StoredEntry): void {
    this.bytes -= entry.bytes;
    this.store.blobs.release(entry.blobId);
  }
}
