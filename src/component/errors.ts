/** The collector cannot take this now. The sender is told to try again. */
export class OverloadedError extends Error {
  static ofMemory(): OverloadedError {
    return new OverloadedError("the collector has too much data in flight");
  }
}

/** A fault in the collector's surroundings that the operator can mend. It is shown without a stack. */
export class SetupError extends Error {}

/**
 * What an exporter throws to say how a backend refused. Any other error is retried.
 * - `retry`: send the same again, after `retryAfter` milliseconds if given.
 * - `too_large`: send it in smaller requests.
 * - `bad_data`: the backend blames the content, so it is sent in halves to find the items at fault.
 * - `permanent`: it will never be taken, and becomes a dead letter.
 *
 * The message is logged, so it must not quote the backend's reply, which may echo a prompt.
 */
export class ExportError extends Error {
  constructor(
    readonly remedy: "retry" | "too_large" | "bad_data" | "permanent",
    message: string,
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** An error as text that is safe to log. Parsers quote their input, so their messages are left out. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "unknown error";
  if (error instanceof SyntaxError) return error.name;
  if (error instanceof AggregateError) return error.errors.map(describeError).join("; ");
  return error.cause ? `${error.message}: ${describeError(error.cause)}` : error.message;
}
