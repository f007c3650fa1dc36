/** A value to hide, at `[start, end)` of the decoded text. */
export interface Finding {
  readonly entity: string;
  readonly start: number;
  readonly end: number;
  /** The form in which two spellings of the value are equal. */
  readonly value: string;
  readonly score: number;
}

/**
 * Sorts findings and joins those that overlap, so that no part of either shows. The one that starts
 * first names the whole.
 */
export function merge(findings: Finding[]): Finding[] {
  if (findings.length < 2) return findings;
  const merged: Finding[] = [];
  for (const finding of findings.sort((a, b) => a.start - b.start || b.end - a.end || b.score - a.score)) {
    const last = merged.at(-1);
    if (!last || finding.start >= last.end) merged.push(finding);
    else if (finding.end > last.end) {
      merged[merged.length - 1] = { ...last, end: finding.end, value: `${last.value} ${finding.value}` };
    }
  }
  return merged;
}

/** The `value` of a name or an address. */
export const foldWords = (value: string): string => value.toLowerCase().replace(/[\s+]+/g, " ");

/** The entity type of text that could not be read, and so is hidden whole. */
export const UNREAD = "UNREAD";
