import type { Note } from "../component/index.js";
import type { Metadata, Signal } from "../otlp/index.js";

/** The bytes of a batch. Several entries may share one, as when a request fans out unchanged. */
export interface Blob {
  readonly bytes: Buffer;
  readonly metadata: Metadata | undefined;
}

/** An entry as it is stored. Ids only grow, and a blob has the id of its first entry. */
export type Row = [
  id: number,
  blobId: number,
  shelf: string,
  signal: Signal,
  count: number,
  bytes: number,
  time: number,
  note?: Note,
];

export interface NewBlob extends Blob {
  readonly id: number;
  readonly rows: readonly Row[];
}

/** With no value, it deletes. */
export interface ValueWrite {
  readonly table: string;
  readonly key: string;
  readonly value?: string;
}

export interface Changes {
  readonly added: readonly NewBlob[];
  readonly removedRows: readonly number[];
  readonly removedBlobs: readonly number[];
  readonly values: readonly ValueWrite[];
  /** The bytes of new data from outside, as opposed to data on its way from one shelf to another. */
  readonly intake: number;
}

/** What a shelf holds. It is kept apart from the data, to tell what a damaged store has lost. */
export interface ShelfSummary {
  readonly oldestId: number;
  readonly items: number;
}

/** Where the store keeps things: on disk or in memory. Reads see committed writes only. */
export interface Backend {
  readonly durable: boolean;
  /** The highest id that was ever committed. */
  readonly lastId: number;
  /** Applies all the changes or none. It is never called again before it settles. */
  commit(changes: Changes): Promise<void>;
  hasRoomFor(bytes: number): boolean;
  /** Nothing if the blob is missing or damaged. */
  blob(id: number): Blob | undefined;
  note(entryId: number): Note | undefined;
  /** By id. */
  rows(): Iterable<Row>;
  value(table: string, key: string): string | undefined;
  /** By key. */
  values(table: string): Iterable<[string, string]>;
  summarize(shelves: Record<string, ShelfSummary>): void;
  close(): Promise<void>;
}
