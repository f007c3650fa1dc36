import { z } from "zod";
import { describeError, SetupError } from "../component/index.js";
import { Admin } from "./admin.js";
import { answer } from "./control.js";
import { Directory, newSecret } from "./disk/directory.js";
import { type Lock, lock } from "./disk/lock.js";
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

/**
 * Opens the store. `secrets` are those given, newest first, or else one kept beside the data.
 * `live` is false when no component will run on it.
 */
export async function openStore(
  config: StorageConfig,
  given: readonly string[] | undefined,
  surroundings: Pick<StoreOptions, "clock" | "log" | "meter">,
  live = true,
): Promise<{ store: Store; admin: Admin; secrets: readonly string[] }> {
  const options = { ...surroundings, maxBytes: (config.max_size_mib ?? DEFAULT_SIZE_MIB[config.type]) * 2 ** 20 };
  if (config.type === "memory") {
    const store = new Store(new MemoryBackend(), options);
    return { store, admin: new Admin(store, live), secrets: given ?? [newSecret()] };
  }

  let held: Lock | undefined;
  try {
    const directory = new Directory(config.directory);
    held = await lock(directory.path, options.log);
    const generated = directory.readSecret();
    const secrets = given ?? [generated ?? directory.createSecret()];
    // What was stored before `service.secret` was set still opens.
    const keyring = new Keyring(given && generated ? [...given, generated] : secrets);
    const { recover } = await import("./disk/recovery.js");
    const { backend, lost } = await recover(directory, keyring, options.log);
    const store = new Store(backend, { ...options, release: held.release });
    for (const [shelf, items] of lost) store.countDropped(shelf, "damaged", items);
    store.summarize();
    const admin = new Admin(store, live);
    held.serve((socket) => answer(socket, admin));
    return { store, admin, secrets };
  } catch (error) {
    await held?.release();
    if (error instanceof SetupError) throw error;
    throw new SetupError(`the store in ${config.directory} cannot be opened: ${describeError(error)}`);
  }
}
