import { setTimeout as sleep } from "node:timers/promises";
import { grpcClient, post } from "../support/network.js";
import { newSpanId, newTraceId, tracesRequest } from "../support/otlp.js";

const MAX_PROMPT_BYTES = 4000;
const FAILED = { code: 2 };
const RETRYABLE_CODES = new Set([1, 4, 14]);

/** Senders that resend until they are acknowledged. Each run's failed root comes last, so a sampler holds the rest. */
export class Traffic {
  /** Requests that the collector turned down, as opposed to lost connections. */
  refusals = 0;
  /** Answers that would make an SDK give its data up. */
  finalErrors = [];
  running = true;
  /** Ends the senders at once, for a test that has failed. */
  abandoned = false;

  constructor(receiver, ledger, streamFor) {
    const call = grpcClient(receiver.grpc, {
      "grpc.initial_reconnect_backoff_ms": 100,
      "grpc.max_reconnect_backoff_ms": 100,
    });
    const overHttp = async (request) => {
      const response = await post(receiver.url, "traces", request).catch(() => undefined);
      await response?.arrayBuffer().catch(() => {});
      if (response?.status === 503) this.refusals++;
      else if (response && !response.ok) this.finalErrors.push(`HTTP ${response.status}`);
      return response?.ok;
    };
    const overGrpc = (request) =>
      call("traces", request).then(
        () => true,
        (error) => {
          // grpc-js reports some connections that are cut as INTERNAL.
          if (!RETRYABLE_CODES.has(error.code) && !error.details.includes("RST_STREAM")) {
            this.finalErrors.push(error.message);
          }
        },
      );
    this.ledger = ledger;
    this.senders = [overHttp, overHttp, overHttp, overHttp, overGrpc, overGrpc].map((send, index) =>
      this.run(send, streamFor(`sender ${index}`)),
    );
  }

  /** Resolves once every request has been acknowledged. */
  async stop() {
    this.running = false;
    await Promise.all(this.senders);
  }

  async run(send, random) {
    while (this.running && !this.abandoned) {
      const [traceId, rootId] = [newTraceId(), newSpanId()];
      const steps = Array.from({ length: 1 + random.below(12) }, () => ({
        traceId,
        parentSpanId: rootId,
        attributes: { prompt: `é${newSpanId()}`.repeat(random.below(MAX_PROMPT_BYTES / 18)) },
      }));
      if (random.chance(0.03)) steps[0].attributes.poison = true;
      for (const spans of [steps, [{ traceId, spanId: rootId, status: FAILED }]]) {
        const request = tracesRequest(spans);
        const acknowledge = this.ledger.send(request);
        while (!(await send(request))) {
          if (this.abandoned) return;
          await sleep(30);
        }
        acknowledge();
        await sleep(random.below(40));
      }
    }
  }
}
