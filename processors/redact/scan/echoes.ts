import type { Finding } from "../finding.js";
import { is, QUOTE, runEnd, WORD } from "./characters.js";
import type { Decoded } from "./decode.js";

const SLOTS = 1024;
const PREFIX = 64;
const MAX_LENGTH = 16_384;

/**
 * Texts scanned a moment ago, as they read once decoded. A tool's result comes back in the next
 * prompt as a string within JSON: other bytes, but the same text, with the same findings.
 */
export class Echoes {
  private readonly hashes = new Int32Array(SLOTS);
  private readonly entries = new Array<{ text: string; findings: readonly Finding[] } | undefined>(SLOTS).fill(
    undefined,
  );

  remember({ text, units }: Decoded, findings: readonly Finding[]): void {
    if (text.length < PREFIX || text.length > MAX_LENGTH) return;
    // What a quote within a value means depends on its escapes, which the decoded text does not show.
    if (findings.some(({ start, end }) => /["']/.test(text.slice(start, end)))) return;
    const hash = hashAt(units, 0);
    this.hashes[hash & (SLOTS - 1)] = hash;
    this.entries[hash & (SLOTS - 1)] = { text, findings: [...findings] };
  }

  /** If the whole string that starts at `start` is known, adds its findings and returns where it ends. Else -1. */
  recall(decoded: Decoded, start: number, out: Finding[]): number {
    const { text, units } = decoded;
    if (start + PREFIX > text.length || isShort(units, start)) return -1;
    const hash = hashAt(units, start);
    const known = this.hashes[hash & (SLOTS - 1)] === hash ? this.entries[hash & (SLOTS - 1)] : undefined;
    const end = start + (known?.text.length ?? 0);
    if (!known || end >= text.length || units[end] !== 34 || text.slice(start, end) !== known.text) return -1;
    const findings = known.findings.map((found) => ({ ...found, start: start + found.start, end: start + found.end }));
    const cutShort = (found: Finding) =>
      is(units, found.end, QUOTE) &&
      is(units, found.start - 1, QUOTE) &&
      decoded.width(found.end) > decoded.width(found.start - 1);
    if (findings.some(cutShort)) return -1;
    out.push(...findings);
    return end;
  }
}

/** Most strings are one word, which is quicker to see than to hash. */
function isShort(units: Uint16Array, start: number): boolean {
  return units[runEnd(units, start, WORD)] === 34;
}

function hashAt(units: Uint16Array, start: number): number {
  let hash = 0;
  for (let at = start; at < start + PREFIX; at += 3) hash = (Math.imul(hash, 31) + (units[at] as number)) | 0;
  return hash ^ (hash >>> 15);
}
