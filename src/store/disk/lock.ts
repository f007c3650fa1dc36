/**
 * Whoever has a store open listens on a socket in its directory. That is both the lock, which the
 * kernel releases however the process ends, and the way in for `agentcol queue`.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, realpathSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Logger } from "pino";
import { describeError, SetupError } from "../../component/index.js";

export interface Lock {
  /** Takes each connection from now on. Until it is set, callers are hung up on. */
  serve(handle: (socket: Socket) => void): void;
  release(): Promise<void>;
}

/** A socket's path is cut off at about 100 bytes, and a directory's may be longer. */
function addressIn(directory: string): { path: string; close(): void } {
  if (process.platform === "linux") {
    const descriptor = openSync(directory, "r");
    return { path: `/proc/self/fd/${descriptor}/control.sock`, close: () => closeSync(descriptor) };
  }
  const name = `agentcol-${createHash("sha256").update(realpathSync(directory)).digest("hex").slice(0, 24)}`;
  return { path: join(process.platform === "win32" ? "\\\\.\\pipe" : tmpdir(), name), close() {} };
}

/** A connection to the process that has the store open, if there is one. */
export async function reachHolder(directory: string): Promise<Socket | undefined> {
  const address = addressIn(directory);
  try {
    const socket = connect(address.path);
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw new SetupError(`cannot tell whether the store in ${directory} is in use: ${describeError(error)}`);
  } finally {
    address.close();
  }
}

export async function lock(directory: string, log: Logger): Promise<Lock> {
  const inUse = new SetupError(
    `the store in ${directory} is in use by another agentcol; give each its own service.storage.directory`,
  );
  const holder = await reachHolder(directory);
  holder?.destroy();
  if (holder) throw inUse;

  const address = addressIn(directory);
  const sockets = new Set<Socket>();
  let handle = (socket: Socket): void => void socket.destroy();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    handle(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  try {
    if (process.platform !== "win32") rmSync(address.path, { force: true });
    await once(server.listen(address.path).unref(), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") {
      address.close();
      throw inUse;
    }
    // Some network file systems have no sockets. The data file still lets only its last opener write.
    log.warn({ error: describeError(error) }, "The store's directory cannot be locked; run only one agentcol on it");
  }
  return {
    serve(handler) {
      handle = handler;
    },
    async release() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
      address.close();
    },
  };
}
