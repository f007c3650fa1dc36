/** A mistake in a config's OTTL. The message never quotes a string literal, which may be a secret. */
export class OttlError extends Error {}

/**
 * Why an expression has no value for one item. The reason names types and never values. It is no
 * `Error`: a missing attribute can raise one for every span, and a stack trace costs more than a span.
 */
export class Failure {
  constructor(readonly reason: string) {}
}

export function fail(reason: string): never {
  throw new Failure(reason);
}
