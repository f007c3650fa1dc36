export interface Recognizer {
  readonly entity: string;
  /** In RE2's syntax. */
  readonly pattern: string;
  /** The form in which two spellings of one value are equal, or nothing if this is no such value. */
  normalize(match: string): string | undefined;
}

export function defineRecognizer(recognizer: Recognizer) {
  return { kind: "recognizer" as const, ...recognizer };
}
