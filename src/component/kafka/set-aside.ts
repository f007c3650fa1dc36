import { type AnyBatch, Batch, type Signal } from "../../otlp/index.js";
import type { Storage } from "../storage.js";

/** Keeps bytes as a dead letter of the component. The oldest make room, so that it never holds data up. */
export async function setAside(storage: Storage, signal: Signal, bytes: Buffer, reason: string): Promise<void> {
  const shelf = storage.shelf("dead");
  for (const oldest of shelf.entries()) {
    if (shelf.bytes + bytes.length <= shelf.capacity) break;
    await storage.transact((transaction) => shelf.remove(transaction, oldest));
  }
  const letter = Batch.trusted(signal, bytes, 1) as AnyBatch;
  await storage.transact((transaction) => void shelf.add(transaction, letter, reason));
}
