import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import { type Clock, type CollectorEvents, Findings, Meter, type SharedState } from "../component/index.js";
import { deriveKey, openStore, type Store } from "../store/index.js";
import { LocalState } from "../store/shared/local-state.js";
import type { ServiceSettings } from "./settings.js";

/** What lasts as long as the process, whichever components run in it. */
export interface Surroundings {
  readonly log: Logger;
  readonly meter: Meter;
  readonly clock: Clock;
  readonly store: Store;
  readonly shared: SharedState;
  readonly findings: Findings;
  readonly events: EventEmitter<CollectorEvents>;
  /** The newest of the secrets, for worker threads. Components get keys, and never this. */
  readonly secret: string;
  deriveKey(purpose: string): Buffer;
  close(): Promise<void>;
}

export async function openSurroundings(settings: ServiceSettings, log: Logger, clock: Clock): Promise<Surroundings> {
  const meter = new Meter();
  const { store, secrets } = await openStore(settings.storage, settings.secret, { clock, log, meter });
  const secret = secrets[0] as string;
  const redis =
    settings.cluster &&
    (await (await import("../store/shared/redis-state.js")).RedisState.open(settings.cluster, clock, log));
  if (redis) {
    const help = "1 while Redis answers, and 0 while local state stands in.";
    meter.gauge("agentcol_cluster_reachable", help, {}, () => Number(!redis.degraded));
  }
  return {
    log,
    meter,
    clock,
    store,
    shared: redis ?? new LocalState(clock),
    findings: new Findings(),
    events: new EventEmitter(),
    secret,
    deriveKey: componentKeys(secret),
    async close() {
      await redis?.close();
      await store.close();
    },
  };
}

export function componentKeys(secret: string): (purpose: string) => Buffer {
  return (purpose) => deriveKey(secret, `component ${purpose}`);
}
