/**
 * The only file that loads kafkajs. It takes the library's layer below the producer and consumer:
 * connections, TLS, SASL, version negotiation and the group requests. Its producer copies each byte
 * several times, and its consumer cannot pass a damaged batch, rebalance cooperatively, or stop
 * while the broker is down.
 */
import { createRequire } from "node:module";
import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectTls } from "node:tls";
import { frameReader } from "./frames.js";
import type { Broker, Connection, Decoder, Encoder, RawRequest } from "./kafkajs-types.js";

const load = (path: string) => createRequire(import.meta.url)(`kafkajs/src/${path}`);

export const WireEncoder: new () => Encoder = load("protocol/encoder");
export const WireDecoder: new (bytes: Buffer) => Decoder = load("protocol/decoder");
export const murmur2: (key: Buffer) => number = load("producer/partitioners/default/murmur2");
export const errorFromCode: (code: number) => Error = load("protocol/error").createErrorFromCode;
const KafkaBroker: new (options: object) => Broker = load("broker");
const ConnectionPool: new (options: object) => Broker["connectionPool"] = load("network/connectionPool");
// Its debug lines hold whole responses, and every failure reaches us as an error anyway.
const logger: unknown = load("loggers").createLogger({ level: 0, logCreator: () => () => {} });

/** The protocol's name for the error that a broker answered with, such as `REBALANCE_IN_PROGRESS`. */
export function errorName(error: unknown): string | undefined {
  return (error as { type?: string }).type;
}

export interface LinkOptions {
  readonly clientId: string;
  readonly connectTimeout: number;
  readonly tls: ConnectionOptions | undefined;
  readonly sasl: { readonly mechanism: string; readonly username: string; readonly password: string } | undefined;
}

const REQUEST_TIMEOUT = 30_000;
const KEEP_ALIVE_DELAY = 60_000;

/** One connection to one broker, which answers in order. Once it has failed it stays closed. */
export class Link {
  private readonly broker: Broker;
  private readonly connection: Connection;
  private readonly ready: Promise<void>;
  private readonly waiting = new Set<(error: Error) => void>();
  private socket: Socket | undefined;
  private failure: Error | undefined;

  constructor(
    private readonly host: string,
    private readonly port: number,
    private readonly options: LinkOptions,
  ) {
    const connectionPool = new ConnectionPool({
      host,
      port,
      logger,
      clientId: options.clientId,
      sasl: options.sasl,
      connectionTimeout: options.connectTimeout,
      enforceRequestTimeout: false,
      socketFactory: ({ onConnect }: { onConnect: () => void }) => this.openSocket(onConnect),
    });
    const [connection] = connectionPool.pool;
    this.connection = connection;
    connectionPool.pool.fill(connection);
    // Left alone, the queue re-arms a 1 ms timer for ever, although nothing waits in it.
    const queue = connection.requestQueue;
    const schedule = queue.scheduleCheckPendingRequests.bind(queue);
    queue.scheduleCheckPendingRequests = () => queue.pending.length > 0 && schedule();
    this.broker = new KafkaBroker({ connectionPool, logger });
    this.ready = this.broker.connect().catch((error) => this.close(error));
  }

  get closed(): boolean {
    return this.failure !== undefined;
  }

  /** Makes a request that the broker may hold for `wait` milliseconds. Silence beyond that closes the link. */
  call<T>(request: (broker: Broker) => Promise<T>, wait = 0): Promise<T> {
    const { promise, reject } = this.failing();
    const timer = setTimeout(() => this.close(new Error("no answer")), REQUEST_TIMEOUT + wait);
    const answer = this.ready.then(() => (this.failure ? promise : request(this.broker)));
    return Promise.race([promise, answer]).finally(() => {
      clearTimeout(timer);
      this.waiting.delete(reject);
    });
  }

  /** Makes a request whose body and answer the caller encodes and decodes. The body goes out without a copy. */
  send<T>({ apiKey, apiVersion, body, answered = true, decode }: RawRequest<T>, wait = 0): Promise<T | undefined> {
    const { connection } = this;
    return this.call(async () => {
      // Does nothing, unless the broker's SASL session is about to expire.
      await connection.authenticate();
      const correlationId = connection.nextCorrelationId();
      const head = new WireEncoder().writeInt32(0).writeInt16(apiKey).writeInt16(apiVersion).writeInt32(correlationId);
      const parts = [head.writeString(this.options.clientId).buffer, ...body];
      head.buffer.writeInt32BE(parts.reduce((sum, part) => sum + part.length, -4));
      const { payload } = await new Promise<{ payload: Buffer | null }>((resolve, reject) =>
        connection.requestQueue.push({
          entry: { apiKey, apiVersion, correlationId, resolve, reject },
          expectResponse: answered,
          sendRequest: () => this.write(parts),
        }),
      );
      if (!payload) return undefined;
      return decode(new WireDecoder(payload), (time) => connection.requestQueue.maybeThrottle(time));
    }, wait);
  }

  close(cause = new Error("the connection was closed")): void {
    if (this.failure) return;
    this.failure = new Error(`Kafka broker ${this.host}:${this.port}`, { cause });
    for (const reject of this.waiting) reject(this.failure);
    this.socket?.destroy(this.failure);
  }

  private failing(): { promise: Promise<never>; reject: (error: Error) => void } {
    let reject = (_error: Error) => {};
    const promise = new Promise<never>((_, fail) => {
      reject = fail;
    });
    if (this.failure) reject(this.failure);
    else this.waiting.add(reject);
    return { promise, reject };
  }

  private write(parts: readonly Buffer[]): void {
    this.socket?.cork();
    for (const part of parts) this.socket?.write(part);
    this.socket?.uncork();
  }

  private openSocket(onConnect: () => void): Socket {
    if (this.failure) throw this.failure;
    const { host, port, options } = this;
    const onread = frameReader(
      (frame) =>
        this.connection.requestQueue.fulfillRequest({ correlationId: frame.readInt32BE(), payload: frame.subarray(4) }),
      (error) => this.close(error),
    );
    const target = { host, port, onread };
    this.socket = options.tls
      ? connectTls({ ...target, ...options.tls, servername: options.tls.servername ?? nameOf(host) }, onConnect)
      : connect(target, onConnect);
    return this.socket
      .setNoDelay()
      .setKeepAlive(true, KEEP_ALIVE_DELAY)
      .on("error", (error) => this.close(error))
      .on("end", () => this.close(new Error("it closed the connection; do tls and auth match its listener?")));
  }
}

function nameOf(host: string): string | undefined {
  return isIP(host) ? undefined : host;
}
