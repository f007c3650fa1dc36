import { once } from "node:events";
import type { Server } from "node:net";
import type { Address } from "../../../config/index.js";
import { describeError, SetupError } from "../errors.js";

export async function listen(server: Server, { host, port }: Address): Promise<void> {
  // As in Go, `localhost` means IPv4, whichever address the resolver lists first.
  server.listen({ host: host === "localhost" ? "127.0.0.1" : host || undefined, port });
  await once(server, "listening").catch((error) => {
    throw new SetupError(`cannot listen on ${host}:${port}: ${describeError(error)}`);
  });
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}
