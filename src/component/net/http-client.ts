import { unescape as unescapeQuery } from "node:querystring";
import type { ConnectionOptions } from "node:tls";
import type { Dispatcher } from "undici";
import { z } from "zod";
import type { Metadata } from "../../otlp/index.js";
import type { Context, Credentials } from "../context.js";
import { ExportError } from "../errors.js";
import { authenticatorOf } from "./auth.js";
import { readBody } from "./body.js";
import { type HttpClientConfig, httpClientKeys } from "./client-config.js";
import { environmentProxy } from "./proxy.js";
import { Reloaded } from "./reloaded.js";
import { tlsClientOptions } from "./tls.js";

/** What the OTLP specification advises for a response. */
export const MAX_REPLY_BYTES = 4 << 20;

/** Besides OTLP's retryable statuses: those that an operator can mend, such as a wrong key or path. */
const RETRYABLE = new Set([401, 403, 404, 407, 429, 502, 503, 504]);

export interface HttpReply {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData["headers"];
  readonly body: Buffer;
}

/** POSTs for exporters. It follows no redirect, so credentials go only where they were configured to. */
export class HttpClient {
  /** By proxy, with "" for none. They are replaced when the TLS files change. */
  private readonly dispatchers = new Map<string, Dispatcher>();
  private readonly tls: Reloaded<ConnectionOptions>;
  private tlsInUse: ConnectionOptions | undefined;
  private readonly credentials: Credentials | undefined;

  private constructor(
    private readonly config: HttpClientConfig,
    context: Context | undefined,
  ) {
    this.tls = new Reloaded(() => tlsClientOptions(config.tls), config.tls.reload_interval, context?.log);
    this.credentials = context && authenticatorOf(config.auth, "credentials", context);
  }

  /** Takes a config with `httpClientKeys`, or none for the defaults. */
  static async create(
    config: HttpClientConfig = z.object(httpClientKeys).parse({}),
    context?: Context,
  ): Promise<HttpClient> {
    return new HttpClient(config, context);
  }

  /** The request headers that the credentials depend on, for the exporter's `batching`. */
  get metadataKeys(): readonly string[] {
    return this.credentials?.metadataKeys ?? [];
  }

  /** Sends the configured headers and credentials, and `headers` over them. */
  async post(
    url: URL,
    headers: Record<string, string>,
    body: Buffer | string,
    signal: AbortSignal,
    metadata?: Metadata,
  ): Promise<HttpReply> {
    const dispatcher = await this.dispatcherFor(url);
    const reply = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: "POST",
      headers: {
        "user-agent": "agentcol",
        ...basicCredentialsIn(url),
        ...this.config.headers,
        ...this.credentials?.headers(metadata),
        ...headers,
      },
      body,
      signal,
    });
    // The status is the answer; a body that is endless or cut off does not change it.
    const bytes = await readBody(reply.body, MAX_REPLY_BYTES).catch(() => void reply.body.destroy());
    return { status: reply.statusCode, headers: reply.headers, body: bytes ?? Buffer.alloc(0) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private async dispatcherFor(url: URL): Promise<Dispatcher> {
    // Loaded at the first request, so that start-up does not wait for it.
    undici ??= await import("undici");
    const tls = this.tls.current;
    if (tls !== this.tlsInUse) {
      for (const dispatcher of this.dispatchers.values()) dispatcher.close().catch(() => {});
      this.dispatchers.clear();
      this.tlsInUse = tls;
    }
    const proxy = this.config.proxy_url ?? environmentProxy(url) ?? "";
    let dispatcher = this.dispatchers.get(proxy);
    if (!dispatcher) {
      const connections = this.config.max_conns_per_host || null;
      dispatcher = proxy
        ? new undici.ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: tls, connections })
        : new undici.Agent({ connect: tls, connections });
      this.dispatchers.set(proxy, dispatcher);
    }
    return dispatcher;
  }
}

let undici: typeof import("undici") | undefined;

function basicCredentialsIn({ username, password }: URL): Record<string, string> | undefined {
  if (!username && !password) return undefined;
  return { authorization: `Basic ${Buffer.from(unescapeQuery(`${username}:${password}`)).toString("base64")}` };
}

/** Throws the `ExportError` that a status other than 2xx calls for. */
export function requireSuccess(
  { status, headers }: HttpReply,
  retryable = (code: number) => RETRYABLE.has(code),
): void {
  if (status >= 200 && status < 300) return;
  const message = `the backend answered HTTP ${status}`;
  if (status === 413) throw new ExportError("too_large", message);
  if (status >= 300 && status < 400)
    throw new ExportError("retry", `${message}; redirects are not followed, so correct the endpoint`);
  const final = status === 400 || status === 422 ? "bad_data" : "permanent";
  throw new ExportError(retryable(status) ? "retry" : final, message, retryAfter(headers["retry-after"]));
}

function retryAfter(header: string | string[] | undefined): number | undefined {
  if (typeof header !== "string") return undefined;
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return delay > 0 ? delay : undefined;
}
