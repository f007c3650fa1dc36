import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { duration } from "../../config/index.js";
import { type ExporterSettings, Meter, OverloadedError, SetupError, systemClock } from "../component/index.js";
import { Collector, loadPlan, type Plan } from "../service/index.js";
import { ownersIn } from "../service/owners.js";
import { createLogger } from "../service/telemetry/logger.js";
import { type AdminRequest, ask, openStore, type QueueReport, reachHolder } from "../store/index.js";
import { type ConfigFlags, configOptionsOf } from "./config-options.js";

export interface ReplayFlags extends ConfigFlags {
  readonly to?: string;
  readonly asStored?: boolean;
}

const DRAIN_POLL = 100;

export async function list(flags: ConfigFlags & { json?: boolean }): Promise<void> {
  const queues = await perform(await planFor(flags), { action: "ls" });
  if (flags.json) console.log(JSON.stringify(queues, undefined, 2));
  else console.log(queues.length > 0 ? tableOf(queues) : "Nothing is stored.");
}

export async function replay(name: string | undefined, flags: ReplayFlags): Promise<void> {
  const plan = await planFor(flags);
  const target = plan.exporters.get(flags.to?.replace(/^exporters\//, "") ?? "");
  const skipped = (target?.config as ExporterSettings | undefined)?.processors ?? [];
  if (skipped.length > 0 && !flags.asStored) {
    throw new SetupError(
      `the data would reach ${flags.to} without passing its processors (${skipped.join(", ")}); add --as-stored if it has passed the same ones`,
    );
  }
  const queues = await perform(plan, { action: "replay", name, to: flags.to });
  for (const { name, items, to } of queues) console.log(`Moved ${itemCount(items)} from ${name} to ${to}.`);
  if (queues.length === 0) console.log("There are no dead letters to replay.");
}

export async function purge(name: string, flags: ConfigFlags): Promise<void> {
  const queues = await perform(await planFor(flags), { action: "purge", name });
  for (const { name, items } of queues) console.log(`Deleted ${itemCount(items)} from ${name}.`);
}

/** With no collector running, it runs one that has no receivers for as long as it takes. */
export async function drain(flags: ConfigFlags & { timeout: string }): Promise<void> {
  const timeout = duration.safeParse(flags.timeout).data;
  if (timeout === undefined) throw new SetupError("--timeout takes a duration, such as 30s");
  const plan = await planFor(flags);
  const holder = await reachHolder(plan.service.storage.directory);
  holder?.destroy();
  const service = { ...plan.service, shutdown_timeout: 0 };
  const collector = holder ? undefined : await Collector.start({ ...plan, service, receivers: new Map() });
  const deadline = performance.now() + (timeout || Number.POSITIVE_INFINITY);
  try {
    for (;;) {
      const queues = await perform(plan, { action: "hurry" });
      const busy = queues.some(({ state }) => state === "queued");
      if (!busy || performance.now() > deadline) {
        const left = queues.length > 0 ? ` Still stored:\n${tableOf(queues)}` : "";
        if (busy) throw new SetupError(`The queues did not drain within ${flags.timeout}.${left}`);
        return console.log(`The queues are drained.${left}`);
      }
      await sleep(DRAIN_POLL);
    }
  } finally {
    await collector?.stop();
  }
}

async function planFor(flags: ConfigFlags): Promise<Plan> {
  const plan = await loadPlan(configOptionsOf(flags));
  const { type, directory } = plan.service.storage;
  if (type === "memory") throw new SetupError("service.storage is in memory, which this command cannot reach");
  if (!existsSync(directory)) {
    throw new SetupError(`there is no store in ${directory}; run this in the collector's working directory`);
  }
  return plan;
}

/** Asks the collector that has the store open, or else opens it. */
async function perform(plan: Plan, request: AdminRequest): Promise<QueueReport[]> {
  const { storage, secret, telemetry } = plan.service;
  const holder = await reachHolder(storage.directory);
  if (holder) return ask(holder, request);
  const log = createLogger(telemetry).child({}, { level: "error" });
  const { store, admin } = await openStore(storage, secret, { clock: systemClock, log, meter: new Meter() }, false);
  try {
    store.keepOnly(ownersIn(plan));
    return await admin.handle(request);
  } catch (error) {
    throw error instanceof OverloadedError ? new SetupError(error.message) : error;
  } finally {
    await store.close();
  }
}

function itemCount(items: number): string {
  return items === 1 ? "1 item" : `${items} items`;
}

function tableOf(queues: readonly QueueReport[]): string {
  const columns = (["name", "state", "items", "bytes", "oldest", "reason"] as const).map((key) => {
    const cells = [key.toUpperCase(), ...queues.map((queue) => String(queue[key] ?? ""))];
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((cell) => cell.padEnd(width));
  });
  const lineAt = (row: number) => columns.map((cells) => cells[row]).join("  ");
  return Array.from({ length: queues.length + 1 }, (_, row) => lineAt(row).trimEnd()).join("\n");
}
