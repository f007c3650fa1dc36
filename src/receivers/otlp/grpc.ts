import { createServer, type IncomingHttpHeaders, type ServerHttp2Session, type ServerHttp2Stream } from "node:http2";
import { CODECS, type Lifecycle, listen, type ReceiverContext, readBody } from "../../component/index.js";
import { FRAME_PREFIX_BYTES, framePrefix, GRPC_PATHS, unframe } from "../../otlp/grpc.js";
import { type AnyBatch, Batch } from "../../otlp/index.js";
import { encodeStatus, RpcCode } from "../../otlp/replies.js";
import type { GrpcConfig } from "./config.js";
import { GRACE_PERIOD } from "./grace.js";
import { inflate } from "./inflate.js";
import { Refusal } from "./refusal.js";

const RESPONSE_HEADERS = {
  ":status": 200,
  "content-type": "application/grpc",
  "grpc-accept-encoding": [...CODECS.keys()].join(),
};
const EMPTY_RESPONSE = framePrefix(0, false);
/** HTTP/2's default window of 64 KB would make a large request wait for many round trips. */
const WINDOW_BYTES = 8 << 20;

export function grpcServer(config: GrpcConfig, context: ReceiverContext): Required<Lifecycle> {
  const signals = new Map([...context.signals].map((signal) => [GRPC_PATHS[signal], signal]));
  const limit = Math.floor(config.max_recv_msg_size_mib * 2 ** 20);

  async function accept(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const signal = signals.get(headers[":path"] ?? "");
    if (!signal)
      throw new Refusal(
        404,
        RpcCode.UNIMPLEMENTED,
        `this receiver has pipelines for ${[...context.signals].join(" and ")} only`,
      );
    const { message, compressed } = unframe(await readBody(stream, limit + FRAME_PREFIX_BYTES));
    const bytes = compressed ? await inflate(message, String(headers["grpc-encoding"]), limit) : message;
    await context.consume(Batch.decode(signal, bytes) as AnyBatch, "grpc");
  }

  const server = createServer({
    settings: { initialWindowSize: WINDOW_BYTES, maxFrameSize: 1 << 20 },
    maxSessionMemory: 256,
  });
  const sessions = new Set<ServerHttp2Session>();
  server.on("session", (session) => {
    sessions.add(session);
    session.setLocalWindowSize(2 * WINDOW_BYTES);
    session.on("close", () => sessions.delete(session));
  });
  server.on("stream", (stream, headers) => {
    // A client that resets its stream has given up, and will send again.
    stream.on("error", () => {});
    if (!headers["content-type"]?.startsWith("application/grpc"))
      stream.respond({ ":status": 415 }, { endStream: true });
    else
      accept(stream, headers).then(
        () => acknowledge(stream),
        (error) => refuse(stream, Refusal.of(error)),
      );
  });

  return {
    async start() {
      await listen(server, config.endpoint);
      context.log.info({ protocol: "grpc", ...config.endpoint }, "Listening");
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const session of sessions) session.close();
      const deadline = setTimeout(() => {
        for (const session of sessions) session.destroy();
      }, GRACE_PERIOD);
      await closed;
      clearTimeout(deadline);
    },
  };
}

function acknowledge(stream: ServerHttp2Stream): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond(RESPONSE_HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": RpcCode.OK }));
  stream.end(EMPTY_RESPONSE);
}

function refuse(stream: ServerHttp2Stream, { rpcCode, message, retryAfterSeconds }: Refusal): void {
  if (stream.destroyed || stream.closed) return;
  const status = {
    "grpc-status": rpcCode,
    "grpc-message": encodeURIComponent(message),
    "grpc-status-details-bin": encodeStatus(rpcCode, message, retryAfterSeconds).toString("base64"),
  };
  stream.respond({ ...RESPONSE_HEADERS, ...status }, { endStream: true });
  stream.resume();
}
