import { hash } from "node:crypto";

/** A key for the store or for Redis, where senders' text must not stand. */
export function keyOf(text: string): string {
  return hash("sha256", text).slice(0, 32);
}
