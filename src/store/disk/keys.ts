import { SetupError } from "../../component/index.js";
import { type Keyring, keyIdOf } from "../keyring.js";
import type { Databases } from "./format.js";

/**
 * Checks that the keyring opens every record, and moves to its newest key. Tables are sealed anew at
 * once, since a value may stay for ever; blobs keep their key until they leave.
 */
export function adoptKeys({ root, meta, blobs, tables }: Databases, keyring: Keyring, directory: string): void {
  const used = (meta.get("keys") ?? []) as number[];
  const { keyIds, newestKeyId } = keyring;
  const missing = used.filter((id) => !keyIds.includes(id));
  if (used[0] === newestKeyId && missing.length === 0) return;

  for (const database of missing.length > 0 ? [tables, blobs] : []) {
    for (const { value } of database.getRange()) {
      if (!missing.includes(keyIdOf(value))) continue;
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
