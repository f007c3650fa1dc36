/**
 * State that is wider than one trace: budgets, baselines, alert groups, verdicts and sampling
 * decisions. One collector keeps it in process; replicas share it through Redis. Every update is
 * idempotent, so a resent request changes nothing, and every key expires `ttl` milliseconds after
 * its last update. Keys and values hold ids, digests and numbers, never users' text. Calls made in
 * one turn of the event loop travel together, and none rejects: without Redis, local state answers.
 */
export interface SharedState {
  /** Whether other replicas see this state. */
  readonly clustered: boolean;
  /** Whether replicas should see it but cannot now, so that an absent key proves nothing. */
  readonly degraded: boolean;
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, ttl: number): Promise<void>;
  /** Sets the key unless it is set, and returns the value that holds. */
  claim(key: string, value: string, ttl: number): Promise<string>;
  /**
   * Keeps the greatest `amounts` that `member` has reported, position by position, and returns the
   * sums over all members. A member is, say, one trace's running totals within a session.
   */
  tally(key: string, member: string, amounts: readonly number[], ttl: number): Promise<number[]>;
  /** Records `member`'s value among the newest `size` members, and returns their values, oldest first. */
  sample(key: string, member: string, value: string, size: number, ttl: number): Promise<string[]>;
}
