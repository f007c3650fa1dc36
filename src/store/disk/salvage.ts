import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { Backend, NewBlob, Row } from "../backend.js";
import { type Keyring, sealedLengthOf } from "../keyring.js";
import type { Summary } from "./directory.js";
import { openBlob } from "./format.js";

const WINDOW_BYTES = 8 << 20;
/** A window reads this far into the next, so that the start of a record is whole in one of them. */
const OVERLAP_BYTES = 7;

/**
 * Copies the intact records of a damaged file into a new store, without trusting the file's index.
 * Records that had left may still lie in free pages; the summary tells most of them from the rest.
 * Returns the items that were saved, and those that each shelf lost.
 */
export async function salvage(
  file: string,
  summary: Summary | undefined,
  keyring: Keyring,
  backend: Backend,
): Promise<{ saved: number; lost: Map<string, number> }> {
  const { lastId = 0, shelves = {} } = summary ?? {};
  const isLive = ([id, , shelf]: Row) => id >= (shelves[shelf]?.oldestId ?? lastId + 1);
  const lost = new Map(Object.entries(shelves).map(([shelf, { items }]) => [shelf, items]));
  const seen = new Set<number>();
  let saved = 0;
  for (const records of recordsIn(file, keyring.keyIds)) {
    const added: NewBlob[] = [];
    for (const record of records) {
      const blob = openBlob(keyring, record);
      const rows = blob?.readRows().filter(isLive) ?? [];
      const id = rows[0]?.[1];
      if (!blob || id === undefined || seen.has(id)) continue;
      seen.add(id);
      added.push({ id, bytes: blob.bytes, metadata: blob.metadata, rows });
      for (const [entryId, , shelf, , count] of rows) {
        saved += count;
        if (entryId <= lastId) lost.set(shelf, (lost.get(shelf) ?? 0) - count);
      }
    }
    if (added.length > 0) await backend.commit({ added, removedRows: [], removedBlobs: [], values: [], intake: 0 });
  }
  return { saved, lost: new Map([...lost].filter(([, items]) => items > 0)) };
}

/** For each window of the file, whatever starts in it with the id of a key and a length that fits. */
function* recordsIn(file: string, keyIds: readonly number[]): Iterable<Buffer[]> {
  const descriptor = openSync(file, "r");
  const { size } = fstatSync(descriptor);
  const read = (position: number, length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  };
  try {
    for (let start = 0; start < size; start += WINDOW_BYTES) {
      const window = read(start, WINDOW_BYTES + OVERLAP_BYTES);
      yield keyIds.flatMap((keyId) =>
        [...offsetsOf(keyId, window)].flatMap((offset) => {
          const length = sealedLengthOf(window.subarray(offset));
          return length < 2 ** 31 && start + offset + length <= size ? [read(start + offset, length)] : [];
        }),
      );
    }
  } finally {
    closeSync(descriptor);
  }
}

function* offsetsOf(keyId: number, window: Buffer): Iterable<number> {
  const mark = Buffer.alloc(4);
  mark.writeUInt32BE(keyId);
  for (let at = window.indexOf(mark); at >= 0 && at < WINDOW_BYTES; at = window.indexOf(mark, at + 1)) yield at;
}
