import type { Entry, Note } from "../component/index.js";
import type { Signal } from "../otlp/index.js";

/** Charged for each entry besides its bytes, so that a quota also bounds the index in memory. */
export const ENTRY_OVERHEAD = 512;

/** There may be millions, so an entry is its own list node and no map holds it. */
export class StoredEntry implements Entry {
  /** Both ids are given at the commit. */
  id = 0;
  blobId = 0;
  /** Set from its commit until that of its removal. */
  list: EntryList | undefined;
  previous: StoredEntry | undefined;
  next: StoredEntry | undefined;

  constructor(
    readonly signal: Signal,
    readonly count: number,
    readonly bytes: number,
    readonly time: number,
    /** Let go once the backend has it on disk. */
    public unsavedNote?: Note,
  ) {}

  get note(): Note | undefined {
    return this.unsavedNote === undefined ? this.list?.noteOf(this.id) : this.unsavedNote;
  }
}

/** A doubly linked list, with its totals. An entry is in one list at most. */
export class EntryList {
  first: StoredEntry | undefined;
  last: StoredEntry | undefined;
  bytes = 0;
  items = 0;

  constructor(readonly noteOf: (id: number) => Note | undefined) {}

  append(entry: StoredEntry): void {
    this.insert(entry, undefined);
  }

  /** Puts an entry back in the order of ids, looking from the oldest. */
  restore(entry: StoredEntry): void {
    let next = this.first;
    while (next && next.id < entry.id) next = next.next;
    this.insert(entry, next);
  }

  remove(entry: StoredEntry): void {
    if (entry.previous) entry.previous.next = entry.next;
    else this.first = entry.next;
    if (entry.next) entry.next.previous = entry.previous;
    else this.last = entry.previous;
    entry.list = entry.previous = entry.next = undefined;
    this.bytes -= entry.bytes;
    this.items -= entry.count;
  }

  toArray(): StoredEntry[] {
    const entries: StoredEntry[] = [];
    for (let entry = this.first; entry; entry = entry.next) entries.push(entry);
    return entries;
  }

  private insert(entry: StoredEntry, next: StoredEntry | undefined): void {
    entry.list?.remove(entry);
    entry.list = this;
    entry.next = next;
    entry.previous = next ? next.previous : this.last;
    if (entry.previous) entry.previous.next = entry;
    else this.first = entry;
    if (next) next.previous = entry;
    else this.last = entry;
    this.bytes += entry.bytes;
    this.items += entry.count;
  }
}
