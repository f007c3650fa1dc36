import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster, Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { type Clock, describeError, type SharedState, systemClock } from "../../component/index.js";
import type { ClusterConfig } from "./config.js";
import { LocalState } from "./local-state.js";
import { redisClient } from "./redis-client.js";
import { SCRIPTS, type Scripts } from "./redis-scripts.js";

/** Sends an update to Redis, with the milliseconds that its key has left. */
type Update<T> = (ttl: number) => Promise<T>;

const PROBE_INTERVAL = 500;
const MAX_MISSED_UPDATES = 100_000;
const REPLAY_STEP = 500;

/**
 * Shared state in Redis. Each update also goes to local state, which answers while Redis is away
 * and fills in for a Redis that came back empty. The updates that Redis missed are sent when it is back.
 */
export class RedisState implements SharedState {
  readonly clustered = true;
  private reachable: boolean | undefined;
  private readonly redis: (Redis | Cluster) & Scripts;
  private readonly local: LocalState;
  private readonly missed = new LRUCache<string, { update: Update<unknown>; expires: number }>({
    max: MAX_MISSED_UPDATES,
  });
  private stopProbing: (() => Promise<void>) | undefined;
  private closed = false;

  private constructor(
    private readonly config: ClusterConfig,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.local = new LocalState(clock);
    const client = redisClient(config);
    for (const [name, lua] of Object.entries(SCRIPTS)) client.defineCommand(name, { numberOfKeys: 1, lua });
    this.redis = client as typeof this.redis;
    client.on("error", (error: Error) => this.lose(error));
  }

  /** Resolves whether or not Redis answers, since spans must flow without it. */
  static async open(config: ClusterConfig, clock: Clock, log: Logger): Promise<RedisState> {
    const state = new RedisState(config, clock, log);
    const connected = state.redis.connect().catch((error) => state.lose(error));
    await Promise.race([connected, sleep(3 * config.timeout, undefined, { ref: false })]);
    await state.probe();
    state.stopProbing = systemClock.every(PROBE_INTERVAL, () => state.probe());
    return state;
  }

  get degraded(): boolean {
    return !this.reachable;
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.ask(() => this.redis.get(this.nameOf(key)))) ?? this.local.get(key);
  }

  async set(key: string, value: string, ttl: number): Promise<void> {
    await this.local.set(key, value, ttl);
    await this.send(["set", key], ttl, (left) => this.redis.set(this.nameOf(key), value, "PX", left));
  }

  async claim(key: string, value: string, ttl: number): Promise<string> {
    const own = await this.local.claim(key, value, ttl);
    const held = (await this.send(["claim", key], ttl, (left) => this.redis.claim(this.nameOf(key), left, own))) ?? own;
    if (held !== own) await this.local.set(key, held, ttl);
    return held;
  }

  async tally(key: string, member: string, amounts: readonly number[], ttl: number): Promise<number[]> {
    const own = await this.local.tally(key, member, amounts, ttl);
    const greatest = this.local.amountsOf(key, member) ?? amounts;
    const sums = await this.send(["tally", key, member], ttl, (left) =>
      this.redis.tally(this.nameOf(key), left, member, ...greatest),
    );
    return sums?.map((sum, index) => Math.max(Number(sum), own[index] ?? 0)) ?? own;
  }

  async sample(key: string, member: string, value: string, size: number, ttl: number): Promise<string[]> {
    const own = await this.local.sample(key, member, value, size, ttl);
    const values = await this.send(["sample", key, member], ttl, (left) =>
      this.redis.sample(this.nameOf(key), left, member, value, size),
    );
    return values && values.length >= own.length ? values : own;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.stopProbing?.();
    // Replies come in order, so this one follows the updates that nobody waited for.
    await this.ask(() => this.redis.ping());
    this.redis.disconnect();
  }

  private nameOf(key: string): string {
    return this.config.key_prefix + key;
  }

  /** Redis's answer, or nothing while it is away. Only the first command of an outage waits for the timeout. */
  private async ask<T>(command: () => Promise<T>): Promise<T | undefined> {
    return this.reachable ? command().catch((error) => void this.lose(error)) : undefined;
  }

  private async send<T>(identity: readonly string[], ttl: number, update: Update<T>): Promise<T | undefined> {
    const reply = await this.ask(() => update(Math.ceil(ttl)));
    if (reply === undefined) this.missed.set(JSON.stringify(identity), { update, expires: this.clock.now() + ttl });
    return reply;
  }

  /** The probe is a write, since a Redis that is full or has become a replica still answers a ping. */
  private async probe(): Promise<void> {
    try {
      await this.redis.set(this.nameOf("probe"), "", "PX", PROBE_INTERVAL);
      while (this.missed.size > 0 && !this.closed) await this.replaySome();
      if (this.reachable === false) this.log.info("Redis is back, and has the updates that it missed");
      this.reachable = true;
    } catch (error) {
      this.lose(error);
    }
  }

  private async replaySome(): Promise<void> {
    const replies: Promise<unknown>[] = [];
    for (const identity of this.missed.rkeys()) {
      const missed = this.missed.peek(identity);
      const left = Math.ceil((missed?.expires ?? 0) - this.clock.now());
      const sent = missed && left > 0 ? missed.update(left) : Promise.resolve();
      replies.push(sent.then(() => this.missed.peek(identity) === missed && this.missed.delete(identity)));
      if (replies.length === REPLAY_STEP) break;
    }
    await Promise.all(replies);
  }

  private lose(error: unknown): void {
    if (this.reachable !== false && !this.closed)
      this.log.warn({ error: describeError(error) }, "Redis is unreachable; this replica goes on with its own state");
    this.reachable = false;
  }
}
