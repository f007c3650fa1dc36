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
  deriveKey(purpose: string): Buffer;
  close(): Promise<void>;
}

export async function openSurroundings(settings: ServiceSettings, log: Logger, clock: Clock): Promise<Surroundings> {
  const meter = new Meter();
  const { store, secrets } = await openStore(settings.storage, settings.secret, { clock, log, meter });
  return {
    log,
    meter,
    clock,
    store,
    shared: new LocalState(clock),
    findings: new Findings(),
    events: new EventEmitter(),
    deriveKey: (purpose) => deriveKey(secrets[0] as string, `component ${purpose}`),
    close: () => store.close(),
  };
}
