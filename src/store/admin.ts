/** What `agentcol queue` does to a store, in the running collector or in the command's own process. */
import { z } from "zod";
import { SetupError, type Transaction } from "../component/index.js";
import type { StoredEntry } from "./entry.js";
import { isDeadLetters, partsOf, shelfName } from "./names.js";
import type { StoreShelf } from "./shelf.js";
import type { Store } from "./store.js";

export const adminRequest = z.discriminatedUnion("action", [
  z.object({ action: z.enum(["ls", "hurry"]) }),
  z.object({ action: z.literal("purge"), name: z.string() }),
  z.object({ action: z.literal("replay"), name: z.string().optional(), to: z.string().optional() }),
]);
export type AdminRequest = z.output<typeof adminRequest>;

export interface QueueReport {
  readonly name: string;
  readonly state: "queued" | "held" | "dead" | "orphaned";
  readonly items: number;
  readonly bytes: number;
  readonly oldest: string;
  /** Why the newest dead letter is one. */
  readonly reason?: string;
  /** Where a replay has put the data. */
  readonly to?: string;
}

/** The most that one transaction moves or removes, so that traffic goes on meanwhile. */
const STEP_BYTES = 8 << 20;
const STEP_ENTRIES = 2000;

export class Admin {
  constructor(
    private readonly store: Store,
    /** Whether components are running, and so may hold entries of their own. */
    private readonly live: boolean,
  ) {}

  /** Reports the queues that the request concerned, as they were before it. A wrong request is a `SetupError`. */
  async handle(request: AdminRequest): Promise<QueueReport[]> {
    switch (request.action) {
      case "purge":
        return this.purge(request.name);
      case "replay":
        return this.replay(request.name, request.to);
      default:
        if (request.action === "hurry") for (const shelf of this.filled()) shelf.hurry?.();
        return this.filled().map((shelf) => this.report(shelf));
    }
  }

  private async purge(name: string): Promise<QueueReport[]> {
    const shelves = this.named(name);
    if (this.live && shelves.some((shelf) => this.stateOf(shelf) === "held")) {
      throw new SetupError(`${name} is held by a running processor; stop the collector first`);
    }
    const reports = shelves.map((shelf) => this.report(shelf));
    for (const shelf of shelves) {
      await this.inSteps(shelf.entries(), (entry, transaction) => shelf.drop(transaction, entry, "purged"));
    }
    return reports;
  }

  private async replay(name: string | undefined, to: string | undefined): Promise<QueueReport[]> {
    if (to && !name) throw new SetupError("--to needs the name of a queue");
    const shelves = name
      ? this.named(name).filter((shelf) => to || ["dead", "orphaned"].includes(this.stateOf(shelf)))
      : this.filled().filter((shelf) => this.stateOf(shelf) === "dead" && partsOf(shelf.name).section === "exporters");
    const moves = shelves.map((shelf) => ({ shelf, target: this.targetOf(shelf, to) }));
    const reports = moves.map(({ shelf, target }) => ({ ...this.report(shelf), to: target.name }));
    for (const { shelf, target } of moves) {
      await this.inSteps(shelf.entries(), (entry, transaction) => {
        const batch = shelf.read(entry);
        shelf.remove(transaction, entry);
        if (batch) target.force(transaction, batch, isDeadLetters(shelf.name) ? undefined : entry.note);
      });
    }
    return reports;
  }

  /** Data stays in its section: what a processor holds has yet to pass the processors after it. */
  private targetOf(shelf: StoreShelf, to: string | undefined): StoreShelf {
    const { section, id, part } = partsOf(shelf.name);
    const isExporter = section === "exporters";
    if (!isExporter && isDeadLetters(shelf.name)) {
      throw new SetupError(`${shelf.name} holds input that could not be decoded, which can only be purged`);
    }
    const owner = `${section}/${to?.replace(`${section}/`, "") ?? id}`;
    const target = shelfName(owner, isExporter && part !== "alerts" ? "queue" : part);
    if (this.store.isOrphaned(target)) {
      throw new SetupError(`${owner} is in no pipeline; name one of the ${section} with --to`);
    }
    if (owner === `${section}/${id}` && !isDeadLetters(shelf.name)) {
      throw new SetupError(`${shelf.name} belongs to ${owner} already`);
    }
    if (!isExporter && owner.split("/")[1] !== id.split("/")[0]) {
      throw new SetupError(`${shelf.name} can only go to a component of the same type`);
    }
    if (!isExporter && this.live) throw new SetupError(`stop the collector to move ${shelf.name}`);
    return this.store.shelf(target);
  }

  private async inSteps(
    entries: readonly StoredEntry[],
    work: (entry: StoredEntry, transaction: Transaction) => void,
  ): Promise<void> {
    for (let next = 0; next < entries.length; ) {
      await this.store.transact((transaction) => {
        const end = Math.min(entries.length, next + STEP_ENTRIES);
        for (let bytes = 0; next < end && bytes < STEP_BYTES; next++) {
          const entry = entries[next] as StoredEntry;
          bytes += entry.bytes;
          if (entry.list) work(entry, transaction);
        }
      });
    }
  }

  private filled(): StoreShelf[] {
    return this.store
      .shelves()
      .filter(({ oldest }) => oldest)
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** One queue by its full name, or all those of a component. */
  private named(name: string): StoreShelf[] {
    const filled = this.filled();
    const shelves = filled.filter((shelf) => {
      const { section, id } = partsOf(shelf.name);
      return [shelf.name, `${section}/${id}`].includes(name) || (section === "exporters" && id === name);
    });
    if (shelves.length > 0) return shelves;
    throw new SetupError(
      `no queue named ${name} holds data; these do: ${filled.map((s) => s.name).join(", ") || "none"}`,
    );
  }

  private stateOf({ name }: StoreShelf): QueueReport["state"] {
    if (this.store.isOrphaned(name)) return "orphaned";
    if (isDeadLetters(name)) return "dead";
    return partsOf(name).section === "exporters" ? "queued" : "held";
  }

  private report(shelf: StoreShelf): QueueReport {
    const { name, items, bytes, oldest, waiting } = shelf;
    const reason = isDeadLetters(name) ? waiting.last?.note?.toString() : undefined;
    return {
      name,
      state: this.stateOf(shelf),
      items,
      bytes,
      oldest: new Date(oldest?.time ?? 0).toISOString(),
      reason,
    };
  }
}
