import { type AnyBatch, describeError, type Entry, type Shelf, type StatefulContext, type Transaction } from "agentcol";
import type { Decision } from "./decision.js";
import type { DecisionMemory, Ruling } from "./memory.js";
import type { SamplerMetrics } from "./metrics.js";
import { noteOf } from "./note.js";
import { join, stamp } from "./stamp.js";

/** The most that one transaction reads back. */
const RELEASE_BYTES = 4 << 20;

/** Carries decisions out: saves them, deletes dropped entries unread, and sends kept ones on. What fails is tried again. */
export class Outbox {
  /** What its entries take on the shelf. */
  bytes = 0;
  private readonly unsaved: Ruling[] = [];
  private readonly dropped: [Entry, Decision][] = [];
  private readonly kept = new Map<Entry, Decision>();
  /** Falls to one entry after a refusal, since a small queue may never have room for more at once. */
  private releaseBytes = RELEASE_BYTES;
  private failing = false;

  constructor(
    private readonly shelf: Shelf,
    private readonly memory: DecisionMemory,
    private readonly metrics: SamplerMetrics,
    private readonly context: StatefulContext,
  ) {}

  save(traceId: string, decision: Decision): void {
    this.unsaved.push([traceId, decision]);
  }

  add(entries: readonly Entry[], decision: Decision): void {
    for (const entry of entries) {
      this.bytes += entry.bytes;
      if (decision.outcome === "sampled") this.kept.set(entry, decision);
      else this.dropped.push([entry, decision]);
    }
  }

  /** Works until it is empty, something fails, or `goOn` says no. Never call it twice at once. */
  async flush(goOn: () => boolean): Promise<void> {
    const { storage, log } = this.context;
    try {
      // Decisions are saved first, so that a trace that a crash leaves half sent is still known to be kept.
      if (this.unsaved.length + this.dropped.length > 0) await storage.transact((work) => this.settle(work));
      while (this.kept.size > 0 && goOn()) await storage.transact((work) => this.release(work));
      this.failing = false;
    } catch (error) {
      if (!this.failing) log.warn({ error: describeError(error) }, "Decided traces cannot go on yet, and wait");
      this.failing = true;
    }
  }

  private settle(transaction: Transaction): void {
    this.memory.save(transaction, this.unsaved);
    for (const [entry] of this.dropped) this.shelf.remove(transaction, entry);
    transaction.onCommit(() => {
      this.unsaved.length = 0;
      for (const [entry, { outcome }] of this.dropped.splice(0)) {
        this.bytes -= entry.bytes;
        this.metrics.discarded(outcome, entry);
      }
    });
  }

  private async release(transaction: Transaction): Promise<void> {
    const taken = this.oldestKept();
    transaction.onCommit(() => {
      for (const [entry] of taken) if (this.kept.delete(entry)) this.bytes -= entry.bytes;
      this.releaseBytes = Math.min(RELEASE_BYTES, 2 * this.releaseBytes + 1024);
    });
    transaction.onAbort(() => {
      // They go to the back, so that one blocked pipeline does not hold up another.
      for (const [entry, decision] of taken) if (this.kept.delete(entry)) this.kept.set(entry, decision);
      this.releaseBytes = 0;
    });
    const routes = new Map<string, { pipeline: string; batches: AnyBatch[] }>();
    for (const [entry, decision] of taken) {
      const batch = this.shelf.read(entry);
      const [pipeline] = noteOf(entry);
      this.shelf.remove(transaction, entry);
      if (!batch) continue;
      const key = JSON.stringify([pipeline, batch.signal, batch.metadata]);
      const route = routes.get(key) ?? { pipeline, batches: [] };
      routes.set(key, route);
      route.batches.push(stamp(batch, decision));
    }
    for (const { pipeline, batches } of routes.values()) {
      await this.context.resume(join(batches), { pipeline, transaction });
    }
  }

  private oldestKept(): [Entry, Decision][] {
    const taken: [Entry, Decision][] = [];
    let bytes = 0;
    for (const next of this.kept) {
      bytes += next[0].bytes;
      if (taken.length > 0 && bytes > this.releaseBytes) break;
      taken.push(next);
    }
    return taken;
  }
}
