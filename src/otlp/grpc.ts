/** What a unary gRPC call adds to HTTP/2: a path, and a five-byte prefix on the one message. */
import { MalformedError } from "./errors.js";
import type { Signal } from "./schema.js";

export const GRPC_PATHS: Readonly<Record<Signal, string>> = {
  traces: "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
  logs: "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
  metrics: "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
};

export const FRAME_PREFIX_BYTES = 5;

export function framePrefix(length: number, compressed: boolean): Buffer {
  const prefix = Buffer.allocUnsafe(FRAME_PREFIX_BYTES);
  prefix[0] = compressed ? 1 : 0;
  prefix.writeUInt32BE(length, 1);
  return prefix;
}

export function unframe(body: Buffer): { message: Buffer; compressed: boolean } {
  if (body.length < FRAME_PREFIX_BYTES || body.readUInt32BE(1) !== body.length - FRAME_PREFIX_BYTES) {
    throw new MalformedError("the call must carry exactly one whole gRPC message");
  }
  return { message: body.subarray(FRAME_PREFIX_BYTES), compressed: body[0] !== 0 };
}
