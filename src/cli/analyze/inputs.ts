import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeError, SetupError } from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import { NotOtlpError, readSaved, STANDARD_INPUT, timeOf } from "../offline/saved.js";

/** Past this many files that overlap in time, the next waits until one has ended. */
const MAX_OPEN = 64;

interface Cursor {
  readonly batches: AsyncGenerator<AnyBatch>;
  batch: AnyBatch;
  time: number;
}

/** The files to analyze, read side by side in the order of their time, so that logs meet their traces. */
export class Inputs {
  /** Files in folders that hold no OTLP. */
  readonly skipped: string[] = [];
  /** The size of the files together; standard input adds nothing. */
  bytes = 0;
  private readonly files: { path: string; time: number }[] = [];

  static async find(paths: readonly string[]): Promise<Inputs> {
    const inputs = new Inputs();
    for (const path of new Set(paths)) {
      const stats = path === STANDARD_INPUT ? undefined : statOf(path);
      if (stats?.isDirectory()) await inputs.addFolder(path);
      // A pipe can be read only once.
      else if (stats?.isFile() && paths.length > 1) await inputs.add(path);
      else inputs.register(path, 0, stats?.size);
    }
    return inputs;
  }

  get count(): number {
    return this.files.length;
  }

  async *read(onBytes: (bytes: number) => void): AsyncIterable<{ batch: AnyBatch; time: number }> {
    const waiting = this.files.toSorted((a, b) => a.time - b.time).reverse();
    const open = new Set<Cursor>();
    const advance = async (batches: Cursor["batches"]) => {
      const { done, value: batch } = await batches.next();
      if (!done) open.add({ batches, batch, time: timeOf(batch) });
    };
    for (;;) {
      const [earliest] = [...open].sort((a, b) => a.time - b.time);
      const file = waiting.at(-1);
      if (file && (!earliest || (file.time <= earliest.time && open.size < MAX_OPEN))) {
        waiting.pop();
        await advance(readSaved(file.path, onBytes));
      } else if (earliest) {
        open.delete(earliest);
        yield earliest;
        await advance(earliest.batches);
      } else return;
    }
  }

  private async addFolder(folder: string): Promise<void> {
    for (const name of readdirSync(folder)
      .filter((entry) => !entry.startsWith("."))
      .sort()) {
      const path = join(folder, name);
      const stats = statOf(path);
      if (stats.isDirectory()) await this.addFolder(path);
      if (!stats.isFile()) continue;
      await this.add(path).catch((error) => {
        if (!(error instanceof NotOtlpError)) throw error;
        this.skipped.push(path);
      });
    }
  }

  private async add(path: string): Promise<void> {
    for await (const first of readSaved(path)) return this.register(path, timeOf(first), statOf(path).size);
  }

  private register(path: string, time: number, bytes = 0): void {
    this.files.push({ path, time });
    this.bytes += bytes;
  }
}

function statOf(path: string) {
  try {
    return statSync(path);
  } catch (error) {
    throw new SetupError(`cannot read ${path}: ${describeError(error)}`);
  }
}
