import { LRUCache } from "lru-cache";
import type { Clock, SharedState } from "../../component/index.js";

interface Tally {
  readonly members: Map<string, number[]>;
  readonly sums: number[];
}

/** Values and members kept at most; past this the least recently used keys go. */
const MAX_SIZE = 500_000;

/** Shared state for a collector that has no replicas. */
export class LocalState implements SharedState {
  readonly clustered = false;
  readonly degraded = false;
  private readonly cache = new LRUCache<string, { value: unknown; expires: number }>({ maxSize: MAX_SIZE });

  constructor(private readonly clock: Clock) {}

  async get(key: string): Promise<string | undefined> {
    return this.live<string>(key);
  }

  async set(key: string, value: string, ttl: number): Promise<void> {
    this.keep(key, value, ttl, 1);
  }

  async claim(key: string, value: string, ttl: number): Promise<string> {
    return this.live<string>(key) ?? this.keep(key, value, ttl, 1);
  }

  async tally(key: string, member: string, amounts: readonly number[], ttl: number): Promise<number[]> {
    const tally: Tally = this.live<Tally>(key) ?? { members: new Map(), sums: [] };
    const greatest = tally.members.get(member) ?? [];
    tally.members.set(member, greatest);
    amounts.forEach((amount, index) => {
      const growth = Math.max(0, amount - (greatest[index] ?? 0));
      greatest[index] = (greatest[index] ?? 0) + growth;
      tally.sums[index] = (tally.sums[index] ?? 0) + growth;
    });
    return [...this.keep(key, tally, ttl, tally.members.size).sums];
  }

  /** The greatest amounts that `member` has reported to a tally. */
  amountsOf(key: string, member: string): readonly number[] | undefined {
    return this.live<Tally>(key)?.members.get(member);
  }

  async sample(key: string, member: string, value: string, size: number, ttl: number): Promise<string[]> {
    const samples = (this.live<Map<string, string>>(key) ?? new Map<string, string>()).set(member, value);
    for (const oldest of samples.keys()) {
      if (samples.size <= size) break;
      samples.delete(oldest);
    }
    return [...this.keep(key, samples, ttl, samples.size).values()];
  }

  private live<T>(key: string): T | undefined {
    const kept = this.cache.get(key);
    return kept && kept.expires > this.clock.now() ? (kept.value as T) : undefined;
  }

  private keep<T>(key: string, value: T, ttl: number, size: number): T {
    this.cache.set(key, { value, expires: this.clock.now() + ttl }, { size: Math.min(size, MAX_SIZE / 2) });
    return value;
  }
}
