import { availableParallelism } from "node:os";
import { z } from "zod";

const MAX_WORKERS = 64;

export const workersConfig = z
  .union([z.int().min(1).max(MAX_WORKERS), z.literal("auto")], {
    error: `expected "auto" or a number of threads from 1 to ${MAX_WORKERS}`,
  })
  .default(1)
  .describe("Threads that run processors, the main one included. `auto` is one for each core, up to 8.");

/** Past this, the main thread's share of the work is the limit, and more threads only take memory. */
const MAX_AUTOMATIC = 8;

export function threadCount(workers: z.output<typeof workersConfig>): number {
  return workers === "auto" ? Math.min(availableParallelism(), MAX_AUTOMATIC) : workers;
}
