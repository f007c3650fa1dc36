export { deriveKey } from "./keyring.js";
export { openStore, type StorageConfig, storageConfig } from "./open.js";
export type { StoreShelf } from "./shelf.js";
export type { Store } from "./store.js";
