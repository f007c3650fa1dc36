import type { Note } from "../component/index.js";
import type { Metadata, Signal } from "../otlp/index.js";

/** The bytes of a batch. Several entries may share one, as when a request fans out unchanged. */
export interface Blob {
  readonly bytes: Buffer;
  readonly metadata: Metadata | undefined;
}

export type EntryRow = [blobId: number, signal: Signal, count: number, bytes: number, time: number, note?: Note];

/** A write with no value deletes. */
export type Write =
  | { readonly to: "blobs"; readonly id: number; readonly value?: Blob }
  | { readonly to: "entries"; readonly shelf: string; readonly id: number; readonly value?: EntryRow }
  | { readonly to: "tables"; readonly table: string; readonly key: string; readonly value?: string };

/** Where the store keeps things: on disk or in memory. Reads see committed writes only. */
export interface Backend {
  /** Applies all the writes or none. It is never called again before it settles. */
  commit(writes: readonly Write[]): Promise<void>;
  /** Nothing if the blob is missing or damaged. */
  blob(id: number): Blob | undefined;
  blobIds(): Iterable<number>;
  /** By shelf, then by id. */
  entries(): Iterable<{ shelf: string; id: number; row: EntryRow }>;
  value(table: string, key: string): string | undefined;
  /** By key. */
  values(table: string): Iterable<[string, string]>;
  close(): Promise<void>;
}
