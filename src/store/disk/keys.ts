import { SetupError } from "../../component/index.js";
import { type Keyring, keyIdOf } from "../keyring.js";
import type { Databases } from "./format.js";

/**
 * Checks that the keyring opens every record, and moves to its newest key. Tables are sealed anew at
 * once, since a value may stay for ever; blobs keep their key until they leave.
 */
export function adoptKeys({ root, meta, rows, blobs, tables }: Databases, keyring: Keyring, directory: string): void {
  const used = (meta.get("keys") ?? []) as number[];
  const { keyIds, newestKeyId } = keyring;
  const missing = used.filter((id) => !keyIds.includes(id));
  if (used[0] === newestKeyId && missing.length === 0) return;

  const sealed = [
    tables.getRange().map(({ value }) => value),
    rows.getRange().map(({ value }) => blobs.getBinaryFast(value[1])),
  ];
  for (const records of missing.length > 0 ? sealed : []) {
    for (const record of records) {
      if (!record || !missing.includes(keyIdOf(record))) continue;
      throw new SetupError(
        `the store in ${directory} holds data that is sealed with another secret; add that one to the list in service.secret`,
      );
    }
  }
  root.transactionSync(() => {
    for (const key of [...tables.getKeys()]) {
      const plain = keyring.open(tables.getBinary(key) as Buffer);
      if (plain) tables.putSync(key, keyring.seal(plain));
    }
    meta.putSync("keys", [newestKeyId, ...used.filter((id) => id !== newestKeyId && keyIds.includes(id))]);
  });
}
