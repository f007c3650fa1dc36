import type { Server, Socket } from "node:net";
import type { TlsOptions, Server as TlsServer } from "node:tls";
import { type Lifecycle, listen, type ReceiverContext, Reloaded, tlsServerOptions } from "../../component/index.js";
import type { GrpcConfig, HttpConfig } from "./config.js";

/** How long requests under way may take to finish once the receiver stops, in milliseconds. */
const GRACE_PERIOD = 2000;
const HANDSHAKE_TIMEOUT = 30_000;

export interface Transport {
  readonly protocol: "grpc" | "http";
  createServer(tls: TlsOptions | undefined): Server;
  /** Asks clients to finish and leave. */
  dismissClients?(): void;
}

/** Listens, takes up renewed certificates, and stops gracefully. */
export function serve(
  transport: Transport,
  { tls, endpoint }: GrpcConfig | HttpConfig,
  { log }: ReceiverContext,
): Required<Lifecycle> {
  const certificates = tls && new Reloaded(() => tlsServerOptions(tls), tls.reload_interval, log);
  let inUse = certificates?.current;
  const server = transport.createServer(inUse && { ...inUse, handshakeTimeout: HANDSHAKE_TIMEOUT });
  const sockets = new Set<Socket>();
  server.prependListener("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    const latest = certificates?.current;
    if (latest && latest !== inUse) (server as TlsServer).setSecureContext(latest);
    inUse = latest;
  });
  return {
    async start() {
      await listen(server, endpoint);
      log.info({ protocol: transport.protocol, ...endpoint }, "Listening");
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      transport.dismissClients?.();
      const deadline = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, GRACE_PERIOD);
      await closed;
      clearTimeout(deadline);
    },
  };
}
