import { z } from "zod";
import { Directory, newSecret } from "./disk/directory.js";
import { DiskSpace } from "./disk/space.js";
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

  const directory = new Directory(config.directory);
  const secrets = given ?? [directory.readSecret() ?? directory.createSecret()];
  const { DiskBackend } = await import("./disk/backend.js");
  return {
    store: new Store(new DiskBackend(directory, new DiskSpace(directory.path), new Keyring(secrets)), options),
    secrets,
  };
}
