import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type Lifecycle, listen, type ReceiverContext, readBody, tooLarge } from "../../component/index.js";
import { type AnyBatch, Batch, fromJson } from "../../otlp/index.js";
import { encodeStatus, RpcCode } from "../../otlp/replies.js";
import type { HttpConfig } from "./config.js";
import { GRACE_PERIOD } from "./grace.js";
import { inflate } from "./inflate.js";
import { Refusal } from "./refusal.js";

const PROTOBUF = "application/x-protobuf";
const JSON_TYPE = "application/json";

export function httpServer(config: HttpConfig, context: ReceiverContext): Required<Lifecycle> {
  const signals = new Map([...context.signals].map((signal) => [config[`${signal}_url_path`], signal]));
  const limit = config.max_request_body_size;

  async function accept(request: IncomingMessage, type: string | undefined): Promise<void> {
    const signal = signals.get(request.url?.split("?", 1)[0] ?? "");
    if (!signal)
      throw new Refusal(
        404,
        RpcCode.NOT_FOUND,
        `no pipeline listens here; post to ${[...signals.keys()].join(" or ")}`,
      );
    if (request.method !== "POST") throw new Refusal(405, RpcCode.UNIMPLEMENTED, "use POST");
    if (type !== PROTOBUF && type !== JSON_TYPE) {
      throw new Refusal(415, RpcCode.INVALID_ARGUMENT, `Content-Type must be ${PROTOBUF} or ${JSON_TYPE}`);
    }
    if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit);
    const body = await inflate(await readBody(request, limit), request.headers["content-encoding"], limit);
    const bytes = type === JSON_TYPE && body.length > 0 ? fromJson(signal, body) : body;
    await context.consume(Batch.decode(signal, bytes) as AnyBatch, "http");
  }

  const server = createServer((request, response) => {
    const type = request.headers["content-type"]?.split(";", 1)[0]?.trim().toLowerCase();
    const finish = (refusal?: Refusal) => {
      if (!server.listening) response.setHeader("connection", "close");
      if (refusal) refuse(response, type, refusal);
      else reply(response, 200, type as string, type === JSON_TYPE ? "{}" : "");
    };
    accept(request, type).then(
      () => finish(),
      (error) => finish(Refusal.of(error)),
    );
  });
  // Longer than clients keep an idle connection, so that they never send on one we are closing.
  server.keepAliveTimeout = 120_000;

  return {
    async start() {
      await listen(server, config.endpoint);
      context.log.info({ protocol: "http", ...config.endpoint }, "Listening");
    },
    async stop() {
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_PERIOD);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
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
