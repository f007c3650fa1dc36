import type { IncomingHttpHeaders } from "node:http";
import { isLoopback, sameSecret } from "../../component/index.js";

/** A request that is answered with an error. Its message is shown to the visitor. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Refuses what another site's page asks for. Such a page can also point its own name at our
 * address, so without a token we answer to local names alone.
 */
export function requireOwnPage({ host = "", origin }: IncomingHttpHeaders, token: string | undefined): void {
  if (token === undefined && !isLoopback(host.replace(/:\d+$/, ""))) {
    throw new Refusal(403, "Without a token, the console answers only as localhost.");
  }
  if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
    throw new Refusal(403, "The request's Origin does not match its Host.");
  }
}

export function requireToken({ authorization = "" }: IncomingHttpHeaders, token: string | undefined): void {
  if (token !== undefined && !sameSecret(authorization, `Bearer ${token}`)) {
    throw new Refusal(401, "The console needs its token.");
  }
}
