/** Teaches `redact` one more kind of value. It sees text with escapes and percent-encoding undone. */
export interface Recognizer {
  /** In capitals, as it will stand in the pseudonym. */
  readonly entity: string;
  /** In RE2's syntax. If it has a group named `value`, only that group is hidden. */
  readonly pattern: string;
  /** From 0 to 1, and 1 if left out. Under the processor's `score_threshold`, a match needs a context word. */
  readonly score?: number;
  /** Words that raise the score when one begins a word shortly before the match, or in its key. */
  readonly context?: readonly string[];
  /** The form in which two spellings of one value are equal, or nothing if this is no such value. */
  normalize?(match: string): string | undefined;
}

/**
 * @example
 * export default defineRecognizer({ entity: "EMPLOYEE_ID", pattern: String.raw`\bE-\d{6}\b` });
 */
export function defineRecognizer(recognizer: Recognizer) {
  return { kind: "recognizer" as const, ...recognizer };
}
