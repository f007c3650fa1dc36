/** The messages that answer an export request: `google.rpc.Status` and `Export*ServiceResponse`. */
import { Output, Wire } from "./wire.js";

export const RpcCode = {
  OK: 0,
  CANCELLED: 1,
  UNKNOWN: 2,
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  ABORTED: 10,
  OUT_OF_RANGE: 11,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  DATA_LOSS: 15,
  UNAUTHENTICATED: 16,
} as const;

const RETRY_INFO = "type.googleapis.com/google.rpc.RetryInfo";

export function encodeStatus(code: number, message: string, retryAfterSeconds?: number): Buffer {
  const out = new Output();
  out
    .uint32(1 << 3)
    .uint32(code)
    .text(2, message);
  if (retryAfterSeconds !== undefined) {
    out.open(3).text(1, RETRY_INFO).open(2).open(1);
    out
      .uint32(1 << 3)
      .uint32(retryAfterSeconds)
      .ldelim()
      .ldelim()
      .ldelim();
  }
  return out.done();
}

/** The delay in milliseconds that a `google.rpc.Status` asks for, if it holds a `RetryInfo`. */
export function retryDelayOf(status: Buffer): number | undefined {
  return tolerantly(() => {
    for (const wire = new Wire(status); wire.seek(3, status.length); ) {
      const detail = Buffer.from(wire.bytes());
      if (nested(detail, 1)?.toString() !== RETRY_INFO) continue;
      const duration = nested(nested(detail, 2), 1);
      return integer(duration, 1) * 1000 + integer(duration, 2) / 1e6;
    }
    return undefined;
  });
}

/** How many items a successful reply says were rejected. A reply that cannot be read says none. */
export function rejectedCountOf(reply: Buffer, encoding: "proto" | "json"): number {
  const read = (): number => {
    if (encoding === "proto") return integer(nested(reply, 1), 1);
    const body = JSON.parse(reply.toString()) as Record<string, Record<string, unknown> | undefined>;
    const counts = Object.entries(body.partialSuccess ?? body.partial_success ?? {});
    return Number(counts.find(([name]) => name.startsWith("rejected"))?.[1]);
  };
  return Math.max(0, tolerantly(read) || 0);
}

function nested(message: Buffer | undefined, number: number): Buffer | undefined {
  const wire = message && new Wire(message);
  return wire?.seek(number, wire.len) ? Buffer.from(wire.bytes()) : undefined;
}

function integer(message: Buffer | undefined, number: number): number {
  const wire = message && new Wire(message);
  return wire?.seek(number, wire.len) ? Number(wire.integer()) : 0;
}

/** Backends and the proxies before them answer with all sorts of bodies. */
function tolerantly<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
