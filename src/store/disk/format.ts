/** The layout of the data file. Any change to it, to `Row` or to sealing needs a new version and a fixture. */
import { type Database, open, type RootDatabase } from "lmdb";
import type { Metadata } from "../../otlp/index.js";
import type { Blob, NewBlob, Row } from "../backend.js";
import type { Keyring } from "../keyring.js";

export const FORMAT_VERSION = 1;

export interface Databases {
  readonly root: RootDatabase;
  /** `format`, `keys` (the ids of those that may be in use, newest first), `owner` and `lastId`. */
  readonly meta: Database<unknown, string>;
  readonly rows: Database<Row, number>;
  readonly blobs: Database<Buffer, number>;
  /** Sealed JSON, by table and key. */
  readonly tables: Database<Buffer, [string, string]>;
}

export function openDatabases(file: string): Databases {
  // With overlapping sync, a commit that failed would stay visible. With batching by event turn,
  // it would also reject a promise that nobody can catch.
  const root = open({ path: file, overlappingSync: false, eventTurnBatching: false });
  return {
    root,
    meta: root.openDB("meta", {}),
    rows: root.openDB("rows", {}),
    blobs: root.openDB("blobs", { encoding: "binary" }),
    tables: root.openDB("tables", { encoding: "binary" }),
  };
}

/** No JSON starts with it, so it tells a blob from a table's value. */
const BLOB_MARK = 0;
const METADATA_START = 9;

/**
 * `mark | end of metadata | end of rows | metadata | rows | OTLP request`, sealed. A blob repeats its
 * rows so that it can be salvaged alone. The result is valid until the keyring seals again.
 */
export function sealBlob(keyring: Keyring, { bytes, metadata, rows }: NewBlob): Buffer {
  const metadataJson = metadata ? JSON.stringify(metadata) : "";
  const header = Buffer.from("\0".repeat(METADATA_START) + metadataJson + JSON.stringify(rows));
  header[0] = BLOB_MARK;
  header.writeUInt32BE(METADATA_START + Buffer.byteLength(metadataJson), 1);
  header.writeUInt32BE(header.length, 5);
  return keyring.seal(header, bytes);
}

/** Nothing if the record is damaged or is not a blob. */
export function openBlob(keyring: Keyring, sealed: Buffer): (Blob & { readRows(): Row[] }) | undefined {
  const plain = keyring.open(sealed);
  if (plain?.[0] !== BLOB_MARK) return undefined;
  const [metadataEnd, rowsEnd] = [plain.readUInt32BE(1), plain.readUInt32BE(5)];
  const parse = (start: number, end: number): unknown => JSON.parse(plain.toString("utf8", start, end));
  return {
    bytes: plain.subarray(rowsEnd),
    metadata: metadataEnd > METADATA_START ? (parse(METADATA_START, metadataEnd) as Metadata) : undefined,
    readRows: () => parse(metadataEnd, rowsEnd) as Row[],
  };
}
