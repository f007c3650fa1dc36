/**
 * A program that walks a data file's index, and prints what is wrong with it. It runs in a process
 * of its own, since LMDB meets most damage with SIGBUS, SIGSEGV or an abort.
 */
import { statSync } from "node:fs";
import { constants } from "node:os";
import { ABORT } from "lmdb";
import { FORMAT_VERSION, openDatabases } from "./format.js";

function faultIn(file: string, knownLastId: number): string | undefined {
  const { root, meta, rows, blobs, tables } = openDatabases(file);
  if (Number(meta.get("format")) > FORMAT_VERSION) return undefined;
  if (Number(meta.get("lastId") ?? 0) < knownLastId) return "its newest commits are missing";

  for (const { key, value } of rows.getRange()) if (value[0] !== key) return "an entry is garbled";
  for (const database of [rows, blobs, tables]) {
    if (database.getKeysCount() !== (database.getStats() as { entryCount: number }).entryCount) {
      return "part of its index is missing";
    }
  }
  // Free pages at the end may never have been written, so only reading tells whether a short file was cut.
  const { pageSize, lastPageNumber } = root.getStats() as { pageSize: number; lastPageNumber: number };
  const isShort = statSync(file).size < (lastPageNumber + 1) * pageSize;
  for (const database of isShort ? [tables, blobs] : [tables]) database.getRange().forEach(() => {});
  // Only a write reads the list of free pages, and its failure shows only in the next read.
  let isWritable = false;
  root.transactionSync(() => {
    meta.putSync("probe", Buffer.alloc(16 * pageSize));
    isWritable = meta.get("probe") !== undefined;
    return ABORT;
  });
  return isWritable ? undefined : "its list of free pages is garbled";
}

/** These say nothing of the file. A lack of memory does, since a garbled header asks for too much. */
const { ENOSPC, EDQUOT, EFBIG, EACCES, EPERM, EROFS, EMFILE, ENFILE, ENOLCK } = constants.errno;
const OUTSIDE_FAULTS = [ENOSPC, EDQUOT, EFBIG, EACCES, EPERM, EROFS, EMFILE, ENFILE, ENOLCK];

try {
  process.stdout.write(faultIn(process.argv[2] as string, Number(process.argv[3])) ?? "");
} catch (error) {
  const { code = 0, message } = error as Error & { code?: number };
  if (!OUTSIDE_FAULTS.includes(code)) process.stdout.write(message);
}
