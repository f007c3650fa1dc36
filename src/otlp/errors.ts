/** Messages of these errors go to senders and logs, so they name fields and never quote values. */

/** The request is not OTLP. Sending it again cannot help. */
export class MalformedError extends Error {}

/** The request is past a limit of size. Sending it again cannot help. */
export class TooLargeError extends Error {}
