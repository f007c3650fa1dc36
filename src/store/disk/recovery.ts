import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import type { Logger } from "pino";
import { describeError, SetupError } from "../../component/index.js";
import type { Keyring } from "../keyring.js";
import { DiskBackend } from "./backend.js";
import type { Directory } from "./directory.js";
import { salvage } from "./salvage.js";
import { DiskSpace } from "./space.js";

const PROBE = fileURLToPath(new URL("probe.js", import.meta.url));
const CRASHES = ["SIGBUS", "SIGSEGV", "SIGABRT", "SIGFPE", "SIGILL", "SIGTRAP"];

/** Opens the data file, or a new one with what can be saved of it. `lost` has the items that were not, by shelf. */
export async function recover(
  directory: Directory,
  keyring: Keyring,
  log: Logger,
): Promise<{ backend: DiskBackend; lost: ReadonlyMap<string, number> }> {
  const space = new DiskSpace(directory.path);
  const summary = directory.readSummary();
  const { dataFile, salvageFile } = directory;
  let fault = existsSync(salvageFile) ? "an earlier salvage did not finish" : undefined;
  if (fault) directory.removeDataFile();
  else if (existsSync(dataFile)) {
    accessSync(dataFile, constants.R_OK | constants.W_OK);
    if (summary?.closedAs !== directory.stamp()) fault = await probe(dataFile, summary?.lastId ?? 0);
    if (fault) directory.beginSalvage();
  }
  // From here on, a crash leads to a probe.
  if (summary) directory.writeSummary({ ...summary, closedAs: undefined });
  const backend = new DiskBackend(directory, space, keyring);
  if (!fault) return { backend, lost: new Map() };

  try {
    const { saved, lost } = await salvage(salvageFile, summary, keyring, backend);
    const counts = { saved, lost: [...lost.values()].reduce((sum, items) => sum + items, 0) };
    log.error(
      { fault, ...counts, file: directory.endSalvage() },
      "The store was damaged; its intact records were saved",
    );
    return { backend, lost };
  } catch (error) {
    await backend.close();
    throw new SetupError(
      `the store is damaged, and its records could not be copied: ${describeError(error)}; make room and start again, or move ${salvageFile} away to start without them`,
    );
  }
}

/** What is wrong with the file, if anything. */
async function probe(file: string, lastId: number): Promise<string | undefined> {
  const child = spawn(process.execPath, [PROBE, file, String(lastId)], {
    stdio: ["ignore", "pipe", "ignore"],
    // What is preloaded into the collector, such as an agent that prints, has no place in the probe.
    env: { ...process.env, NODE_OPTIONS: "" },
  });
  const [fault, [, signal]] = await Promise.all([text(child.stdout), once(child, "close")]);
  return CRASHES.includes(signal) ? `reading it ends in ${signal}` : fault || undefined;
}
