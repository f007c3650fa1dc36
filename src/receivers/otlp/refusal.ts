import { OverloadedError } from "../../component/index.js";
import { MalformedError, TooLargeError } from "../../otlp/index.js";
import { RpcCode } from "../../otlp/replies.js";

const RETRY_AFTER_SECONDS = 1;

/** Why a request was not taken, in the terms of both transports. */
export class Refusal extends Error {
  constructor(
    readonly httpStatus: number,
    readonly rpcCode: number,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }

  static of(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof MalformedError) return new Refusal(400, RpcCode.INVALID_ARGUMENT, error.message);
    if (error instanceof TooLargeError) return new Refusal(413, RpcCode.RESOURCE_EXHAUSTED, error.message);
    const message = error instanceof OverloadedError ? error.message : "the pipeline failed; see the collector's log";
    return new Refusal(503, RpcCode.UNAVAILABLE, message, RETRY_AFTER_SECONDS);
  }
}
