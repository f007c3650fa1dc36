import http, { type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { type ReceiverContext, tooLarge } from "../../component/index.js";
import { fromJson, SIGNALS } from "../../otlp/index.js";
import { encodeStatus, RpcCode } from "../../otlp/replies.js";
import type { HttpConfig } from "./config.js";
import { handleCors } from "./cors.js";
import { Intake } from "./intake.js";
import { Refusal } from "./refusal.js";
import type { Transport } from "./server.js";

const PROTOBUF = "application/x-protobuf";
const JSON_TYPE = "application/json";

export function httpTransport(config: HttpConfig, context: ReceiverContext): Transport {
  const signalsByPath = new Map(SIGNALS.map((signal) => [config[`${signal}_url_path`], signal]));
  const limit = config.max_request_body_size;
  const intake = new Intake("http", config, limit, context);
  const responseHeaders = Object.entries(config.response_headers);
  let dismissed = false;

  async function accept(request: IncomingMessage, type: string | undefined): Promise<void> {
    const { headers } = request;
    await intake.requireCredentials(headers);
    const signal = signalsByPath.get(request.url?.split("?", 1)[0] ?? "");
    if (!signal || !context.signals.has(signal)) {
      const paths = [...context.signals].map((served) => config[`${served}_url_path`]);
      throw new Refusal(404, RpcCode.NOT_FOUND, `no pipeline listens here; post to ${paths.join(" or ")}`);
    }
    if (request.method !== "POST") throw new Refusal(405, RpcCode.UNIMPLEMENTED, "use POST");
    if (type !== PROTOBUF && type !== JSON_TYPE) {
      throw new Refusal(415, RpcCode.INVALID_ARGUMENT, `Content-Type must be ${PROTOBUF} or ${JSON_TYPE}`);
    }
    if (Number(headers["content-length"]) > limit) throw tooLarge(limit);
    await intake.take(signal, request, headers, 0, async (body, inflate) => {
      const plain = await inflate(body, headers["content-encoding"]);
      return type === JSON_TYPE && plain.length > 0 ? fromJson(signal, plain) : plain;
    });
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of responseHeaders) response.setHeader(name, value);
    if (config.cors && handleCors(config.cors, request, response)) return;
    const type = request.headers["content-type"]?.split(";", 1)[0]?.trim().toLowerCase();
    const refusal = await accept(request, type).catch(Refusal.of);
    if (dismissed) response.setHeader("connection", "close");
    if (refusal) refuse(response, type, refusal);
    else reply(response, 200, type as string, type === JSON_TYPE ? "{}" : "");
  }

  const timeouts: http.ServerOptions = {
    requestTimeout: config.read_timeout,
    headersTimeout: Math.min(config.read_header_timeout, config.read_timeout || Number.POSITIVE_INFINITY),
    keepAliveTimeout: config.idle_timeout,
    connectionsCheckingInterval: 1000,
  };
  return {
    protocol: "http",
    createServer: (tls) =>
      tls ? https.createServer({ ...timeouts, ...tls }, handle) : http.createServer(timeouts, handle),
    dismissClients() {
      dismissed = true;
    },
  };
}

function refuse(
  response: ServerResponse,
  type: string | undefined,
  { httpStatus, rpcCode, message, retryAfterSeconds }: Refusal,
): void {
  if (retryAfterSeconds !== undefined) response.setHeader("retry-after", retryAfterSeconds);
  if (httpStatus === 405) response.setHeader("allow", "POST");
  if (type === PROTOBUF) reply(response, httpStatus, PROTOBUF, encodeStatus(rpcCode, message));
  else reply(response, httpStatus, JSON_TYPE, JSON.stringify({ code: rpcCode, message }));
}

function reply(response: ServerResponse, status: number, type: string, body: Buffer | string): void {
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}
