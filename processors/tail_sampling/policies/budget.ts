import { hash } from "node:crypto";
import { type Clock, probabilityOf, thresholdOf } from "agentcol";
import type { Summary } from "../summary.js";
import { NO, type Vote } from "./vote.js";

/** A window is long enough to keep this many traces, so that its counts mean something. */
const LEAST_ALLOWANCE = 20;
/** Probabilities are rounded, so that decisions have few distinct values to remember. */
const PRECISION = 2;

/**
 * Keeps about `perSecond` traces a second. Each source, a service and agent, may keep up to one
 * common cap in a window: those below it are kept in full, and the rest share what is left.
 */
export class Budget {
  private readonly window: number;
  private readonly allowance: number;
  private windowEnd = 0;
  private previous = new Map<number, number>();
  private current = new Map<number, number>();
  private seen = 0;
  private cap = 0;
  /** The number of traces that the cap was worked out from. */
  private basis = 0;

  constructor(
    perSecond: number,
    private readonly clock: Clock,
  ) {
    this.allowance = Math.max(perSecond, LEAST_ALLOWANCE);
    this.window = (1000 * this.allowance) / perSecond;
  }

  vote({ id, source }: Summary): Vote {
    this.advance();
    const count = (this.current.get(source) ?? 0) + 1;
    this.current.set(source, count);
    // A surge is met within its window.
    if (++this.seen > 1.5 * this.basis) this.fitCap(this.current);
    const expected = Math.max(count, this.previous.get(source) ?? 0);
    const probability = probabilityOf(thresholdOf(this.cap / expected, PRECISION));
    const luck = Number.parseInt(hash("sha1", id).slice(0, 12), 16) / 2 ** 48;
    return luck < probability ? probability : NO;
  }

  private advance(): void {
    const now = this.clock.now();
    if (now < this.windowEnd) return;
    const adjacent = now < this.windowEnd + this.window;
    this.previous = adjacent ? this.current : new Map();
    this.windowEnd = (adjacent ? this.windowEnd : now) + this.window;
    this.current = new Map();
    this.seen = 0;
    this.fitCap(this.previous);
  }

  private fitCap(counts: ReadonlyMap<number, number>): void {
    const ascending = [...counts.values()].sort((a, b) => a - b);
    this.basis = ascending.reduce((sum, count) => sum + count, 0);
    let left = this.allowance;
    this.cap = left;
    for (const [index, count] of ascending.entries()) {
      this.cap = left / (ascending.length - index);
      if (count >= this.cap) return;
      left -= count;
    }
  }
}
