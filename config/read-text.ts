import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file as text: UTF-8, or what its byte order mark says. */
export function readText(path: string): string {
  return legacyHookDecode(readFileSync(path));
}
