import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ShelfSummary } from "../backend.js";

/** What the store held a moment ago. */
export interface Summary {
  readonly lastId: number;
  readonly shelves: Readonly<Record<string, ShelfSummary>>;
  /** The data file's size and time of change, present only after a clean stop. */
  readonly closedAs?: string;
}

/** The files of a disk store. */
export class Directory {
  readonly dataFile: string;
  /** A damaged data file whose records have yet to be salvaged. */
  readonly salvageFile: string;
  private written = "";

  constructor(readonly path: string) {
    this.dataFile = join(path, "store.mdb");
    this.salvageFile = join(path, "store.salvaging");
    mkdirSync(path, { recursive: true, mode: 0o700 });
  }

  /** The secret that was generated for this store, if any. */
  readSecret(): string | undefined {
    const file = join(this.path, "secret");
    return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
  }

  createSecret(): string {
    const secret = newSecret();
    this.replace("secret", secret, true);
    return secret;
  }

  /** It is not synced, so after a power cut it may be missing or torn. */
  readSummary(): Summary | undefined {
    try {
      return JSON.parse(readFileSync(join(this.path, "summary.json"), "utf8")) as Summary;
    } catch {
      return undefined;
    }
  }

  writeSummary(summary: Summary): void {
    const json = JSON.stringify(summary);
    if (json === this.written) return;
    try {
      this.replace("summary.json", json, false);
      this.written = json;
    } catch {
      // The disk is full. An older summary costs only a probe, or duplicates after damage.
    }
  }

  /** Changes whenever the data file does. */
  stamp(): string {
    const stats = statSync(this.dataFile, { throwIfNoEntry: false });
    return `${stats?.size} ${stats?.mtimeMs}`;
  }

  beginSalvage(): void {
    renameSync(this.dataFile, this.salvageFile);
    this.removeDataFile();
  }

  /** Returns where the damaged file now is. */
  endSalvage(): string {
    const file = join(this.path, `store.damaged-${new Date().toISOString().replace(/[-:.]/g, "")}`);
    renameSync(this.salvageFile, file);
    return file;
  }

  removeDataFile(): void {
    for (const file of [this.dataFile, `${this.dataFile}-lock`]) rmSync(file, { force: true });
  }

  private replace(name: string, text: string, flush: boolean): void {
    const file = join(this.path, name);
    writeFileSync(`${file}.new`, text, { mode: 0o600, flush });
    renameSync(`${file}.new`, file);
  }
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}
