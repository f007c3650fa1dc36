import type { Entry } from "agentcol";
import type { Evidence } from "./summary.js";

/** What a held entry says of itself, so that the index can be rebuilt without reading any span. */
export type HeldNote = [pipeline: string, traceId: string, fingerprint: string, evidence: Evidence];

/** One string takes a fraction of the memory that the arrays would. */
export function encodeNote(note: HeldNote): string {
  return JSON.stringify(note);
}

export function noteOf(entry: Entry): HeldNote {
  return JSON.parse(entry.note as string) as HeldNote;
}
