import type { Dispatcher } from "undici";
import { ExportError } from "../errors.js";
import { readBody } from "./body.js";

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
  private constructor(private readonly dispatcher: Dispatcher) {}

  static async create(): Promise<HttpClient> {
    const { Agent } = await import("undici");
    return new HttpClient(new Agent());
  }

  async post(
    url: URL,
    headers: Record<string, string>,
    body: Buffer | string,
    signal: AbortSignal,
  ): Promise<HttpReply> {
    const path = url.pathname + url.search;
    const reply = await this.dispatcher.request({ origin: url.origin, path, method: "POST", headers, body, signal });
    // The status is the answer; a body that is endless or cut off does not change it.
    const bytes = await readBody(reply.body, MAX_REPLY_BYTES).catch(() => void reply.body.destroy());
    return { status: reply.statusCode, headers: reply.headers, body: bytes ?? Buffer.alloc(0) };
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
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
  throw new ExportError(retryable(status) ? "retry" : "permanent", message, retryAfter(headers["retry-after"]));
}

function retryAfter(header: string | string[] | undefined): number | undefined {
  if (typeof header !== "string") return undefined;
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return delay > 0 ? delay : undefined;
}
