/** The store, as components see it. */
import type { AnyBatch } from "../otlp/index.js";

/**
 * The writes of one request, for all branches. They are committed together, or not at all if any
 * step throws, and only then is the sender answered.
 */
export interface Transaction {
  /** Runs once the writes are committed. Change in-memory state here if a resend must not see it. */
  onCommit(callback: () => void): void;
  /**
   * Runs once a crash can no longer lose the data, so that its source may forget it. On disk that is
   * at the commit. In memory it is when all that was added, and all that was made from it, has left.
   */
  onSafe(callback: () => void): void;
  /** Runs if the writes were given up. */
  onAbort(callback: () => void): void;
}

/** A stored batch. Entries are kept in memory; the batch itself is not. */
export interface Entry {
  readonly signal: AnyBatch["signal"];
  readonly count: number;
  readonly bytes: number;
  /** When it was added, in milliseconds since the Unix epoch. */
  readonly time: number;
  /** It is read from the store each time, and goes with the entry: read it before its removal is committed. */
  readonly note: Note | undefined;
}

/** What an entry's owner needs to know about it without reading it. Notes are not sealed: no users' text. */
export type Note = string | number | boolean | null | readonly Note[];

/** Durable batches under a byte quota: an exporter's queue, or what a processor is holding back. */
export interface Shelf {
  /** Includes what transactions under way have added, and a small charge for each entry. */
  readonly bytes: number;
  /** It changes, since shelves borrow the room that others leave. */
  readonly capacity: number;
  /** Takes the batch as it is now. Throws `OverloadedError` when the shelf is full. */
  add(transaction: Transaction, batch: AnyBatch, note?: Note): Entry;
  /** A fresh copy, or nothing if the stored bytes are damaged, which the store counts and logs. */
  read(entry: Entry): AnyBatch | undefined;
  remove(transaction: Transaction, entry: Entry): void;
  /** What is committed, oldest first. Meant for start-up. */
  entries(): Iterable<Entry>;
}

/** Small durable values, stored as sealed JSON. Keys are not sealed: use ids or digests. */
export interface Table<T> {
  /** The committed value. */
  get(key: string): T | undefined;
  /** In the order of their keys. */
  entries(): Iterable<[string, T]>;
  put(transaction: Transaction, key: string, value: T): void;
  remove(transaction: Transaction, key: string): void;
}

export interface Storage {
  /** False when the store is in memory, so that what it holds at exit is lost. */
  readonly durable: boolean;
  /** Names are the component's own; the same name gives the same contents after a restart. */
  shelf(name: string): Shelf;
  table<T>(name: string): Table<T>;
  /** Keeps input that cannot be decoded as a dead letter. The reason is not sealed: no users' text. */
  setAside(signal: AnyBatch["signal"], bytes: Buffer, reason: string): Promise<void>;
  /** Runs `work`, then commits what it wrote. For work that no request started, such as a timer's. */
  transact(work: (transaction: Transaction) => void | Promise<void>): Promise<void>;
}
