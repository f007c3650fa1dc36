import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import {
  authenticatorOf,
  CODECS,
  type Extension,
  type MemoryLease,
  OverloadedError,
  type ReceiverContext,
  readBody,
} from "../../component/index.js";
import { type AnyBatch, Batch, type Metadata, type Signal } from "../../otlp/index.js";
import { RpcCode } from "../../otlp/replies.js";
import type { GrpcConfig, HttpConfig } from "./config.js";
import { Refusal } from "./refusal.js";

/** Turns a body into an OTLP request in protobuf, with the help of `inflate`. */
export type Unwrap = (
  body: Buffer,
  inflate: (bytes: Buffer, encoding: string | undefined) => Promise<Buffer>,
) => Promise<Buffer>;

/** What both transports do with a request: check the sender, read within the limits, and store. */
export class Intake {
  private readonly authenticate: Extension["authenticate"];
  /** Bodies inflate one at a time, since a small one may grow to the limit before it can be charged for. */
  private inflating: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly transport: "grpc" | "http",
    private readonly config: GrpcConfig | HttpConfig,
    private readonly limit: number,
    private readonly context: ReceiverContext,
  ) {
    this.authenticate = authenticatorOf(config.auth, "authenticate", context);
  }

  async requireCredentials(headers: IncomingHttpHeaders): Promise<void> {
    if (this.authenticate && !(await this.authenticate(headers))) {
      throw new Refusal(401, RpcCode.UNAUTHENTICATED, "the credentials are missing or wrong");
    }
  }

  /** `framing` is how many bytes of the body are not the request's own. */
  async take(
    signal: Signal,
    stream: Readable,
    headers: IncomingHttpHeaders,
    framing: number,
    unwrap: Unwrap,
  ): Promise<void> {
    const lease = this.context.leaseMemory();
    try {
      const body = await readBody(stream, this.limit + framing, lease);
      const bytes = await unwrap(body, (compressed, encoding) => this.inflate(compressed, encoding, lease));
      const metadata = this.config.include_metadata ? metadataOf(headers) : undefined;
      await this.context.consume(Batch.decode(signal, bytes, metadata) as AnyBatch, this.transport);
    } finally {
      lease.release();
    }
  }

  private async inflate(body: Buffer, encoding: string | undefined, lease: MemoryLease): Promise<Buffer> {
    const name = encoding?.toLowerCase();
    if (!name || name === "identity" || body.length === 0) return body;
    const accepted = ("compression_algorithms" in this.config && this.config.compression_algorithms) || [
      ...CODECS.keys(),
    ];
    const codec = accepted.includes(name) && CODECS.get(name);
    if (!codec)
      throw new Refusal(415, RpcCode.UNIMPLEMENTED, `unknown compression; use one of: ${accepted.join(", ")}`);
    const inflated = this.inflating.then(async () => {
      // Refused before the work rather than after it, when there is no room at all.
      const bytes = lease.grow(body.length) && (await codec.decompress(body, this.limit));
      if (!bytes || !lease.grow(bytes.length)) throw OverloadedError.ofMemory();
      return bytes;
    });
    this.inflating = inflated.then(
      () => {},
      () => {},
    );
    return inflated;
  }
}

function metadataOf(headers: IncomingHttpHeaders): Metadata {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name === ":authority" ? "host" : name, [value ?? []].flat()]),
  );
}
