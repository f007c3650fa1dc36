import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { describeError, type Note, SetupError } from "../../component/index.js";
import type { Backend, Blob, Changes, Row, ShelfSummary } from "../backend.js";
import type { Keyring } from "../keyring.js";
import type { Directory } from "./directory.js";
import { type Databases, FORMAT_VERSION, openBlob, openDatabases, sealBlob } from "./format.js";
import { adoptKeys } from "./keys.js";
import type { DiskSpace } from "./space.js";

/** Most blobs are sent moments after they are written; these are not read back and opened. */
const RECENT_BYTES = 32 << 20;
/** Free pages within the file that are left for deletes. */
const SPARE_BYTES = 1 << 20;

interface PageCounts {
  readonly pageSize: number;
  readonly treeBranchPageCount: number;
  readonly treeLeafPageCount: number;
  readonly overflowPages: number;
}

/** LMDB, synced at each commit. Blobs and table values are sealed. */
export class DiskBackend implements Backend {
  readonly durable = true;
  lastId: number;
  private readonly databases: Databases;
  /** Only the process that opened the file last may write, even where the directory's lock cannot reach. */
  private readonly owner = randomUUID();
  /** These blobs are left in the file: to delete one, LMDB would trust a page header that may be damaged too. */
  private readonly damaged = new Set<number>();
  private shelves: Record<string, ShelfSummary> | undefined;
  private readonly recent = new LRUCache<number, Blob>({
    maxSize: RECENT_BYTES,
    sizeCalculation: (blob) => blob.bytes.length + 256,
  });

  constructor(
    private readonly directory: Directory,
    private readonly space: DiskSpace,
    private readonly keyring: Keyring,
  ) {
    this.databases = openDatabases(directory.dataFile);
    const { root, meta } = this.databases;
    this.lastId = Math.max(Number(meta.get("lastId") ?? 0), directory.readSummary()?.lastId ?? 0);
    try {
      if (Number(meta.get("format")) > FORMAT_VERSION) {
        throw new SetupError(`the store in ${directory.path} was written by a later version of agentcol`);
      }
      root.transactionSync(() => {
        meta.putSync("format", FORMAT_VERSION);
        adoptKeys(this.databases, keyring, directory.path);
        meta.putSync("owner", this.owner);
        meta.putSync("lastId", this.lastId);
      });
    } catch (error) {
      void root.close();
      throw error;
    }
    space.restoreBallast();
  }

  async commit(changes: Changes): Promise<void> {
    const { added, removedBlobs, intake } = changes;
    if (intake > 0 && !this.hasRoomFor(intake)) throw new Error("the disk is full");
    const lastId = added.reduce((last, { rows }) => Math.max(last, rows.at(-1)?.[0] ?? 0), this.lastId);
    try {
      // Of lmdb's ways to group writes, only a child transaction rolls back after a throw.
      await this.databases.root.childTransaction(() => this.apply(changes, lastId));
    } catch (error) {
      if (intake === 0) this.space.dropBallast();
      // lmdb gives the cause as a second promise, whose rejection would end the process.
      await (error as { commitError?: Promise<never> }).commitError;
      throw error;
    }
    this.lastId = lastId;
    for (const { id, bytes, metadata } of added) this.recent.set(id, { bytes, metadata });
    for (const id of removedBlobs) this.recent.delete(id);
    if (intake > 0) this.space.restoreBallast();
  }

  /** The file never shrinks, so the pages that are free within it count too. */
  hasRoomFor(bytes: number): boolean {
    const outside = this.space.aboveFloor();
    if (outside > bytes) return true;
    const { rows, blobs, tables } = this.databases;
    const used = [rows, blobs, tables]
      .map((database) => database.getStats() as PageCounts)
      .map((of) => (of.treeBranchPageCount + of.treeLeafPageCount + of.overflowPages) * of.pageSize);
    return used.reduce((left, size) => left - size, statSync(this.directory.dataFile).size - SPARE_BYTES) > bytes;
  }

  blob(id: number): Blob | undefined {
    const recent = this.recent.peek(id);
    if (recent) return recent;
    try {
      // lmdb's own buffer, whose `length` is set to that of the value.
      const sealed = this.databases.blobs.getBinaryFast(id);
      const blob = sealed && openBlob(this.keyring, sealed.subarray(0, sealed.length));
      if (sealed && !blob) this.damaged.add(id);
      return blob;
    } catch (error) {
      if (!/MDB_(CORRUPTED|PAGE_NOTFOUND)/.test(describeError(error))) throw error;
      this.damaged.add(id);
      return undefined;
    }
  }

  note(entryId: number): Note | undefined {
    return this.databases.rows.get(entryId)?.[7];
  }

  rows(): Iterable<Row> {
    return this.databases.rows.getRange().map(({ value }) => value);
  }

  value(table: string, key: string): string | undefined {
    const sealed = this.databases.tables.getBinary([table, key]);
    return sealed && this.keyring.open(sealed)?.toString();
  }

  *values(table: string): Iterable<[string, string]> {
    for (const { key, value } of this.databases.tables.getRange({ start: [table, ""] })) {
      if (key[0] !== table) return;
      const plain = this.keyring.open(value);
      if (plain) yield [key[1], plain.toString()];
    }
  }

  summarize(shelves: Record<string, ShelfSummary>): void {
    this.shelves = shelves;
    this.directory.writeSummary({ lastId: this.lastId, shelves });
  }

  async close(): Promise<void> {
    await this.databases.root.close();
    const { lastId, shelves, directory } = this;
    if (shelves) directory.writeSummary({ lastId, shelves, closedAs: directory.stamp() });
  }

  private apply({ added, removedRows, removedBlobs, values }: Changes, lastId: number): void {
    const { meta, rows, blobs, tables } = this.databases;
    if (meta.get("owner") !== this.owner) throw new Error("another process has opened its directory");
    for (const id of removedRows) rows.removeSync(id);
    for (const id of removedBlobs) if (!this.damaged.has(id)) blobs.removeSync(id);
    for (const blob of added) {
      blobs.putSync(blob.id, sealBlob(this.keyring, blob));
      for (const row of blob.rows) rows.putSync(row[0], row);
    }
    for (const { table, key, value } of values) {
      if (value === undefined) tables.removeSync([table, key]);
      else tables.putSync([table, key], this.keyring.seal(Buffer.from(value)));
    }
    if (lastId > this.lastId) meta.putSync("lastId", lastId);
  }
}
