import http2, { type IncomingHttpHeaders, type ServerHttp2Session, type ServerHttp2Stream } from "node:http2";
import { CODECS, type ReceiverContext } from "../../component/index.js";
import { FRAME_PREFIX_BYTES, framePrefix, GRPC_PATHS, unframe } from "../../otlp/grpc.js";
import { SIGNALS } from "../../otlp/index.js";
import { encodeStatus, RpcCode } from "../../otlp/replies.js";
import type { GrpcConfig } from "./config.js";
import { Intake } from "./intake.js";
import { Refusal } from "./refusal.js";
import type { Transport } from "./server.js";

const RESPONSE_HEADERS = {
  ":status": 200,
  "content-type": "application/grpc",
  "grpc-accept-encoding": [...CODECS.keys()].join(),
};
const EMPTY_RESPONSE = framePrefix(0, false);
/** HTTP/2's default window of 64 KB would make a large request wait for many round trips. */
const WINDOW_BYTES = 8 << 20;

const SIGNALS_BY_PATH = new Map(SIGNALS.map((signal) => [GRPC_PATHS[signal], signal]));

export function grpcTransport(config: GrpcConfig, context: ReceiverContext): Transport {
  const intake = new Intake("grpc", config, Math.floor(config.max_recv_msg_size_mib * 2 ** 20), context);
  const sessions = new Set<ServerHttp2Session>();

  async function accept(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    await intake.requireCredentials(headers);
    const signal = SIGNALS_BY_PATH.get(headers[":path"] ?? "");
    if (!signal || !context.signals.has(signal)) {
      throw new Refusal(
        404,
        RpcCode.UNIMPLEMENTED,
        `this receiver has pipelines for ${[...context.signals].join(" and ")} only`,
      );
    }
    const deadline = config.read_timeout > 0 ? setTimeout(() => stream.destroy(), config.read_timeout) : undefined;
    await intake
      .take(signal, stream, headers, FRAME_PREFIX_BYTES, async (body, inflate) => {
        clearTimeout(deadline);
        const { message, compressed } = unframe(body);
        return compressed ? inflate(message, String(headers["grpc-encoding"])) : message;
      })
      .finally(() => clearTimeout(deadline));
  }

  async function handle(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    // A client that resets its stream has given up, and will send again.
    stream.on("error", () => {});
    if (!headers["content-type"]?.startsWith("application/grpc"))
      return stream.respond({ ":status": 415 }, { endStream: true });
    const refusal = await accept(stream, headers).catch(Refusal.of);
    if (stream.destroyed || stream.closed) return;
    if (refusal) refuse(stream, refusal);
    else acknowledge(stream);
  }

  function welcome(session: ServerHttp2Session): void {
    const { max_connection_idle, max_connection_age } = config.keepalive.server_parameters;
    const aging = max_connection_age > 0 ? setTimeout(() => session.close(), max_connection_age) : undefined;
    sessions.add(session);
    session.setLocalWindowSize(2 * WINDOW_BYTES);
    session.setTimeout(max_connection_idle, () => session.destroy());
    session.on("close", () => {
      sessions.delete(session);
      clearTimeout(aging);
    });
  }

  const options: http2.ServerOptions = {
    settings: {
      initialWindowSize: WINDOW_BYTES,
      maxFrameSize: 1 << 20,
      maxConcurrentStreams: config.max_concurrent_streams,
    },
    maxSessionMemory: 256,
  };
  return {
    protocol: "grpc",
    createServer(tls) {
      const server = tls ? http2.createSecureServer({ ...options, ...tls }) : http2.createServer(options);
      return server.on("session", welcome).on("stream", handle);
    },
    dismissClients() {
      for (const session of sessions) session.close();
    },
  };
}

function acknowledge(stream: ServerHttp2Stream): void {
  stream.respond(RESPONSE_HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": RpcCode.OK }));
  stream.end(EMPTY_RESPONSE);
}

function refuse(stream: ServerHttp2Stream, { rpcCode, message, retryAfterSeconds }: Refusal): void {
  const status = {
    "grpc-status": rpcCode,
    "grpc-message": encodeURIComponent(message),
    "grpc-status-details-bin": encodeStatus(rpcCode, message, retryAfterSeconds).toString("base64"),
  };
  stream.respond({ ...RESPONSE_HEADERS, ...status }, { endStream: true });
  stream.resume();
}
