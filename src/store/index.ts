export type { StoredEntry } from "./entry.js";
export { deriveKey } from "./keyring.js";
export { belongsTo, isDeadLetters, shelfName } from "./names.js";
export { openStore, type StorageConfig, storageConfig } from "./open.js";
export type { StoreShelf } from "./shelf.js";
export { DEAD_LETTERS, type Store } from "./store.js";
export { Throttle } from "./throttle.js";
export type { StoreTransaction } from "./transaction.js";
