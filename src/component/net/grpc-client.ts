import type { IncomingHttpHeaders } from "node:http2";
import { z } from "zod";
import { address } from "../../../config/index.js";
import { FRAME_PREFIX_BYTES, framePrefix, GRPC_PATHS } from "../../otlp/grpc.js";
import type { AnyBatch } from "../../otlp/index.js";
import { RpcCode, rejectedCountOf, retryDelayOf } from "../../otlp/replies.js";
import type { Context, Credentials } from "../context.js";
import { ExportError } from "../errors.js";
import type { Receipt } from "../exporter.js";
import { authenticatorOf } from "./auth.js";
import { readBody } from "./body.js";
import type { GrpcClientConfig } from "./client-config.js";
import { CODECS } from "./compression.js";
import { GrpcChannel } from "./grpc-channel.js";
import { MAX_REPLY_BYTES } from "./http-client.js";

/** `host:port`. As in the Collector, a scheme before it does not decide whether TLS is used. */
export const grpcEndpoint = z
  .string()
  .transform((text) => text.replace(/^(https?:\/\/|dns:\/\/\/)/, "").replace(/\/$/, ""))
  .refine((text) => address.safeParse(text).success, 'expected host:port, such as "localhost:4317"');

/** Besides OTLP's retryable codes: those that an operator can mend, such as a wrong key or service. */
const RETRYABLE: ReadonlySet<number> = new Set(
  (
    [
      "CANCELLED",
      "DEADLINE_EXCEEDED",
      "ABORTED",
      "OUT_OF_RANGE",
      "UNAVAILABLE",
      "DATA_LOSS",
      "UNAUTHENTICATED",
      "PERMISSION_DENIED",
      "NOT_FOUND",
      "UNIMPLEMENTED",
    ] as const
  ).map((name) => RpcCode[name]),
);

/** Unary OTLP calls to one endpoint. */
export class OtlpGrpcClient {
  private readonly channel: GrpcChannel;
  private readonly credentials: Credentials | undefined;

  /** `context` is needed for `auth`. */
  constructor(
    endpoint: string,
    private readonly config: GrpcClientConfig,
    context?: Context,
  ) {
    this.channel = new GrpcChannel(endpoint, config, context?.log);
    this.credentials = context && authenticatorOf(config.auth, "credentials", context);
  }

  /** The request headers that the credentials depend on, for the exporter's `batching`. */
  get metadataKeys(): readonly string[] {
    return this.credentials?.metadataKeys ?? [];
  }

  async send(batch: AnyBatch, abort: AbortSignal): Promise<Receipt> {
    const { compression, headers, authority, user_agent } = this.config;
    const codec = CODECS.get(compression === "snappy" ? "x-snappy-framed" : compression);
    const message = codec ? await codec.compress(batch.encode()) : batch.encode();
    const session = await this.channel.session(abort);
    const stream = session.request(
      {
        "user-agent": user_agent,
        ...headers,
        ...this.credentials?.headers(batch.metadata),
        ":method": "POST",
        ":path": GRPC_PATHS[batch.signal],
        ...(authority && { ":authority": authority }),
        "content-type": "application/grpc",
        te: "trailers",
        ...(codec && { "grpc-encoding": compression }),
      },
      { signal: abort },
    );
    const status: IncomingHttpHeaders = {};
    const gather = (received: IncomingHttpHeaders) => Object.assign(status, received);
    stream.on("response", gather).on("trailers", gather);
    stream.write(framePrefix(message.length, codec !== undefined));
    stream.end(message);
    const reply = await readBody(stream, MAX_REPLY_BYTES).catch((error) => {
      // The connection may be dead with no sign of it, so the next call takes a new one.
      session.close();
      stream.destroy();
      if (status["grpc-status"] === undefined) throw error;
      return Buffer.alloc(0);
    });
    // Only a call that was refused before it was all sent is reset: servers hang up on a flood of resets.
    if (status["grpc-status"] !== "0" && !stream.writableFinished) stream.destroy();
    requireOk(status);
    return { rejected: reply[0] === 0 ? rejectedCountOf(reply.subarray(FRAME_PREFIX_BYTES), "proto") : 0 };
  }

  close(): void {
    this.channel.close();
  }
}

function requireOk(status: IncomingHttpHeaders): void {
  if (status["grpc-status"] === undefined) {
    const answer = status[":status"] ? `answered HTTP ${status[":status"]}` : "closed the call";
    throw new ExportError(
      Number(status[":status"]) === 413 ? "too_large" : "retry",
      `the backend ${answer} with no gRPC status`,
    );
  }
  const code = Number(status["grpc-status"]);
  if (code === RpcCode.OK) return;
  const name = Object.entries(RpcCode).find(([, known]) => known === code)?.[0] ?? code;
  const delay = retryDelayOf(Buffer.from(String(status["grpc-status-details-bin"] ?? ""), "base64"));
  throw new ExportError(remedyFor(code, delay), `the backend answered ${name}`, delay);
}

function remedyFor(code: number, delay: number | undefined): ExportError["remedy"] {
  if (code === RpcCode.RESOURCE_EXHAUSTED) return delay === undefined ? "too_large" : "retry";
  if (code === RpcCode.INVALID_ARGUMENT) return "bad_data";
  return RETRYABLE.has(code) ? "retry" : "permanent";
}
