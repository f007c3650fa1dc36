import type { Storage, Table, Transaction } from "agentcol";
import type { SamplerConfig } from "./config.js";
import { type Decision, decodeDecision, encodeDecision } from "./decision.js";

export type Ruling = readonly [traceId: string, decision: Decision];

/** The traces that one transaction decided, by decision. */
type Page = [decision: string, traceIds: string[]][];

const LEAST_KEPT = 250_000;
const LEAST_DROPPED = 100_000;
/** More than one, so that removal catches up with writing. */
const PAGES_REMOVED_AT_ONCE = 4;

/** The decisions on recent traces. Keeps and drops are held apart, so that drops never crowd out keeps. */
export class DecisionMemory {
  private readonly kept: Journal;
  private readonly dropped: Journal;

  constructor(sizes: SamplerConfig["decision_cache"], storage: Storage) {
    this.kept = new Journal(storage.table("kept"), Math.max(sizes.sampled_cache_size, LEAST_KEPT));
    this.dropped = new Journal(storage.table("dropped"), Math.max(sizes.non_sampled_cache_size, LEAST_DROPPED));
  }

  get(traceId: string): Decision | undefined {
    return this.kept.get(traceId) ?? this.dropped.get(traceId);
  }

  /** Whether the decision is soon to be forgotten unless it is set again. */
  isFading(traceId: string, decision: Decision): boolean {
    return !this.journalOf(decision).young.has(traceId);
  }

  /** Takes effect at once, and outlives a restart once it is saved. */
  set(traceId: string, decision: Decision): void {
    this.journalOf(decision).set(traceId, decision);
  }

  /** Takes back `decision`, unless another has replaced it since. */
  undo(traceId: string, decision: Decision, earlier: Decision | undefined): void {
    if (this.get(traceId) !== decision) return;
    this.journalOf(decision).delete(traceId);
    if (earlier) this.set(traceId, earlier);
  }

  save(transaction: Transaction, rulings: readonly Ruling[]): void {
    for (const journal of [this.kept, this.dropped]) {
      const own = rulings.filter(([, decision]) => this.journalOf(decision) === journal);
      if (own.length > 0) journal.save(transaction, own);
    }
  }

  private journalOf({ outcome }: Decision): Journal {
    return outcome === "sampled" ? this.kept : this.dropped;
  }
}

/**
 * Remembers between `size` and twice `size` decisions, in two generations. They are stored as numbered
 * pages: a row for each trace would make the store rewrite a page of its own for every random id.
 */
export class Journal {
  young = new Map<string, Decision>();
  private old = new Map<string, Decision>();
  /** Page numbers: the first that is stored, the first of each generation, and the next to write. */
  private readonly pages = { stored: Number.POSITIVE_INFINITY, old: 0, young: 0, next: 0 };

  constructor(
    private readonly table: Table<Page>,
    private readonly size: number,
  ) {
    const { pages } = this;
    for (const [key, page] of table.entries()) {
      pages.next = Number(key);
      pages.stored = Math.min(pages.stored, pages.next);
      for (const [text, ids] of page) for (const id of ids) this.set(id, decodeDecision(text));
      pages.next++;
    }
    pages.stored = Math.min(pages.stored, pages.next);
  }

  get(traceId: string): Decision | undefined {
    return this.young.get(traceId) ?? this.old.get(traceId);
  }

  set(traceId: string, decision: Decision): void {
    if (this.young.size >= this.size) {
      this.old = this.young;
      this.young = new Map();
      this.pages.old = this.pages.young;
      this.pages.young = this.pages.next;
    }
    this.young.set(traceId, decision);
  }

  delete(traceId: string): void {
    this.young.delete(traceId);
    this.old.delete(traceId);
  }

  save(transaction: Transaction, rulings: readonly Ruling[]): void {
    const { table, pages } = this;
    const groups = new Map<Decision, string[]>();
    for (const [id, decision] of rulings) if (!groups.get(decision)?.push(id)) groups.set(decision, [id]);
    const page: Page = [...groups].map(([decision, ids]) => [encodeDecision(decision), ids]);
    table.put(transaction, keyOf(pages.next++), page);

    const first = pages.stored;
    const end = Math.min(pages.old, first + PAGES_REMOVED_AT_ONCE);
    for (; pages.stored < end; pages.stored++) table.remove(transaction, keyOf(pages.stored));
    transaction.onAbort(() => {
      pages.stored = Math.min(pages.stored, first);
    });
  }
}

function keyOf(page: number): string {
  return String(page).padStart(15, "0");
}
