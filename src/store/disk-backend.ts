import { join } from "node:path";
import { type Database, open, type RootDatabase } from "lmdb";
import { LRUCache } from "lru-cache";
import { SetupError } from "../component/index.js";
import type { Metadata } from "../otlp/index.js";
import type { Backend, Blob, EntryRow, Write } from "./backend.js";
import type { Keyring } from "./keyring.js";

const FORMAT_VERSION = 1;
/** Most blobs are sent moments after they are written; these are not read back and opened. */
const RECENT_BYTES = 32 << 20;

/** LMDB, synced at each commit. Blobs and table values are sealed. */
export class DiskBackend implements Backend {
  private readonly root: RootDatabase;
  private readonly blobs: Database<Buffer, number>;
  private readonly rows: Database<EntryRow, [string, number]>;
  private readonly tables: Database<Buffer, [string, string]>;
  private readonly recent = new LRUCache<number, Blob>({
    maxSize: RECENT_BYTES,
    sizeCalculation: (blob) => blob.bytes.length + 256,
  });

  constructor(
    directory: string,
    private readonly keyring: Keyring,
  ) {
    // With overlapping sync, a commit that failed would stay visible.
    this.root = open({ path: join(directory, "store.mdb"), overlappingSync: false });
    this.blobs = this.root.openDB("blobs", { encoding: "binary" });
    this.rows = this.root.openDB("entries", {});
    this.tables = this.root.openDB("tables", { encoding: "binary" });
    this.checkFormatAndKey(directory);
  }

  async commit(writes: readonly Write[]): Promise<void> {
    // Of lmdb's ways to group writes, only a child transaction rolls back after a throw.
    await this.root.childTransaction(() => {
      for (const write of writes) this.apply(write);
    });
    for (const write of writes) if (write.to === "blobs") this.recent.set(write.id, write.value);
  }

  blob(id: number): Blob | undefined {
    const recent = this.recent.peek(id);
    if (recent) return recent;
    const plain = this.unseal(this.blobs.getBinary(id));
    if (!plain) return undefined;
    const start = 4 + plain.readUInt32BE();
    const metadata = start > 4 ? (JSON.parse(plain.toString("utf8", 4, start)) as Metadata) : undefined;
    return { bytes: plain.subarray(start), metadata };
  }

  blobIds(): Iterable<number> {
    return this.blobs.getKeys();
  }

  entries(): Iterable<{ shelf: string; id: number; row: EntryRow }> {
    return this.rows.getRange().map(({ key: [shelf, id], value: row }) => ({ shelf, id, row }));
  }

  value(table: string, key: string): string | undefined {
    return this.unseal(this.tables.getBinary([table, key]))?.toString();
  }

  *values(table: string): Iterable<[string, string]> {
    for (const { key, value } of this.tables.getRange({ start: [table, ""] })) {
      if (key[0] !== table) return;
      const plain = this.unseal(value);
      if (plain) yield [key[1], plain.toString()];
    }
  }

  close(): Promise<void> {
    return this.root.close();
  }

  private apply(write: Write): void {
    if (write.to === "blobs") put(this.blobs, write.id, write.value && this.sealBlob(write.value));
    else if (write.to === "entries") put(this.rows, [write.shelf, write.id], write.value);
    else {
      const sealed = write.value === undefined ? undefined : this.keyring.seal(Buffer.from(write.value));
      put(this.tables, [write.table, write.key], sealed);
    }
  }

  /** `length of metadata | metadata as JSON | OTLP request`. */
  private sealBlob({ bytes, metadata }: Blob): Buffer {
    const header = Buffer.from(`\0\0\0\0${metadata ? JSON.stringify(metadata) : ""}`);
    header.writeUInt32BE(header.length - 4);
    return this.keyring.seal(header, bytes);
  }

  private unseal(sealed: Buffer | undefined): Buffer | undefined {
    return sealed && this.keyring.open(sealed);
  }

  private checkFormatAndKey(directory: string): void {
    const meta = this.root.openDB<number, string>("meta", {});
    const format = meta.get("format") ?? FORMAT_VERSION;
    if (format > FORMAT_VERSION)
      throw new SetupError(`the store in ${directory} was written by a later version of agentcol`);
    const keyId = meta.get("key");
    if (keyId !== undefined && !this.keyring.knows(keyId)) {
      throw new SetupError(
        `the store in ${directory} is sealed with another secret; add that one to the list in service.secret`,
      );
    }
    meta.putSync("format", FORMAT_VERSION);
    meta.putSync("key", this.keyring.newestKeyId);
  }
}

function put<K extends number | (string | number)[], V>(database: Database<V, K>, key: K, value: V | undefined): void {
  if (value === undefined) database.removeSync(key);
  else database.putSync(key, value);
}
