import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Keyring } from "./keyring.js";
import { MemoryBackend } from "./memory-backend.js";
import { Store, type StoreOptions } from "./store.js";

export const storageConfig = z.strictObject({
  type: z.enum(["disk", "memory"]).default("disk").describe("With `memory`, what is not delivered at exit is lost."),
  directory: z.string().min(1).default("./agentcol-data").describe("Where the disk store lives."),
  max_size_mib: z.number().positive().optional().describe("Shared out among the queues. 4096 on disk, 256 in memory."),
});
export type StorageConfig = z.output<typeof storageConfig>;

const DEFAULT_SIZE_MIB = { disk: 4096, memory: 256 };

/** Opens the store. `secrets` are those given, newest first, or else one kept beside the data. */
export async function openStore(
  config: StorageConfig,
  given: readonly string[] | undefined,
  surroundings: Omit<StoreOptions, "maxBytes">,
): Promise<{ store: Store; secrets: readonly string[] }> {
  const options = { ...surroundings, maxBytes: (config.max_size_mib ?? DEFAULT_SIZE_MIB[config.type]) * 2 ** 20 };
  if (config.type === "memory")
    return { store: new Store(new MemoryBackend(), options), secrets: given ?? [newSecret()] };

  mkdirSync(config.directory, { recursive: true, mode: 0o700 });
  const secrets = given ?? [localSecret(join(config.directory, "secret"))];
  const { DiskBackend } = await import("./disk-backend.js");
  return { store: new Store(new DiskBackend(config.directory, new Keyring(secrets)), options), secrets };
}

function localSecret(file: string): string {
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, newSecret(), { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  return readFileSync(file, "utf8").trim();
}

function newSecret(): string {
  return randomBytes(32).toString("base64url");
}
