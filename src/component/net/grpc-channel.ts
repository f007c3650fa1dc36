import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type ClientHttp2Session, connect } from "node:http2";
import { connect as connectTcp, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectTls } from "node:tls";
import type { Logger } from "pino";
import type { GrpcClientConfig } from "./client-config.js";
import { environmentProxy } from "./proxy.js";
import { Reloaded } from "./reloaded.js";
import { tlsClientOptions } from "./tls.js";

const RESOLVE_INTERVAL = 30_000;
const CONNECT_TIMEOUT = 20_000;

/** HTTP/2 connections to one endpoint: one to each of its addresses, taken in turn. */
export class GrpcChannel {
  private readonly url: URL;
  private readonly port: number;
  private readonly tls: Reloaded<ConnectionOptions> | undefined;
  private readonly sessions = new Map<string, ClientHttp2Session>();
  private readonly closing = new AbortController();
  private connecting: Promise<unknown> | undefined;
  private resolvedAt = 0;
  private turn = 0;

  constructor(
    endpoint: string,
    private readonly config: GrpcClientConfig,
    log?: Logger,
  ) {
    const { tls } = config;
    const plain = tls.insecure && !tls.ca_file && !tls.ca_pem;
    this.url = new URL(`${plain ? "http" : "https"}://${endpoint.replace(/^:/, "localhost:")}`);
    this.port = Number(endpoint.slice(endpoint.lastIndexOf(":") + 1));
    this.tls = plain ? undefined : new Reloaded(() => tlsClientOptions(tls), tls.reload_interval, log);
  }

  async session(abort: AbortSignal): Promise<ClientHttp2Session> {
    if (this.open().length === 0) {
      await Promise.race([this.connect(), once(abort, "abort")]);
      abort.throwIfAborted();
    } else if (performance.now() - this.resolvedAt > RESOLVE_INTERVAL) this.connect().catch(() => {});
    const open = this.open();
    if (open.length === 0) throw new Error("the backend closed the connection");
    return open[this.turn++ % open.length] as ClientHttp2Session;
  }

  close(): void {
    this.closing.abort();
    for (const session of this.sessions.values()) session.destroy();
  }

  private open(): ClientHttp2Session[] {
    return [...this.sessions.values()].filter((session) => !session.closed && !session.destroyed);
  }

  /** Resolves as soon as any address is connected. */
  private connect(): Promise<unknown> {
    this.resolvedAt = performance.now();
    this.connecting ??= this.addresses()
      .then((addresses) => {
        for (const [address, session] of this.sessions) if (!addresses.includes(address)) session.close();
        return Promise.any(addresses.map((address) => this.connectTo(address)));
      })
      .finally(() => {
        this.connecting = undefined;
      });
    return this.connecting;
  }

  private get host(): string {
    return this.url.hostname.replace(/^\[|\]$/g, "");
  }

  /** gRPC looks at `HTTPS_PROXY` whether or not it uses TLS. */
  private get proxy(): string | undefined {
    return environmentProxy(new URL(`https://${this.url.hostname}:${this.port}`));
  }

  private async addresses(): Promise<string[]> {
    if (this.proxy || this.config.balancer_name === "pick_first") return [this.host];
    return (await lookup(this.host, { all: true })).map(({ address }) => address);
  }

  private async connectTo(address: string): Promise<void> {
    const existing = this.sessions.get(address);
    if (existing && this.open().includes(existing)) return;
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT);
    const { host, port, proxy, tls } = this;
    let socket = proxy
      ? await tunnel(proxy, `${this.url.hostname}:${port}`, signal)
      : connectTcp({ host: address, port });
    socket.setNoDelay().setKeepAlive(true, 60_000);
    if (tls)
      socket = connectTls({
        socket,
        host,
        ...(!isIP(host) && { servername: host }),
        ALPNProtocols: ["h2"],
        ...tls.current,
      });
    const session = connect(this.url, { createConnection: () => socket, maxSessionMemory: 256 });
    // Each open stream reports the same error.
    session.on("error", () => {});
    socket.on("error", (error) => session.destroy(error));
    session.on("close", () => this.sessions.get(address) === session && this.sessions.delete(address));
    try {
      // A server that rejects our certificate does so after the handshake, by closing.
      const closed = once(socket, "close").then(() =>
        Promise.reject(new Error("the backend closed the connection before it spoke HTTP/2")),
      );
      await Promise.race([once(session, "remoteSettings", { signal }), closed]);
      this.closing.signal.throwIfAborted();
    } catch (error) {
      session.destroy();
      socket.destroy();
      throw error;
    }
    this.sessions.get(address)?.close();
    this.sessions.set(address, session);
  }
}

async function tunnel(proxy: string, target: string, signal: AbortSignal): Promise<Socket> {
  const { origin, username, password } = new URL(proxy);
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = { host: target, ...(username && { "proxy-authorization": `Basic ${credentials}` }) };
  const { Client } = await import("undici");
  const { statusCode, socket } = await new Client(origin).connect({ path: target, headers, signal });
  if (statusCode === 200) return socket as Socket;
  socket.destroy();
  throw new Error(`the proxy answered HTTP ${statusCode}`);
}
