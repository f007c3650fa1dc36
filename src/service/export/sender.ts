import { setTimeout as sleep } from "node:timers/promises";
import {
  type Context,
  describeError,
  ExportError,
  type Exporter,
  type ExporterSettings,
  ITEM_NAMES,
} from "../../component/index.js";
import { type AnyBatch, halve } from "../../otlp/index.js";

export interface Refusal {
  readonly batch: AnyBatch;
  readonly reason: string;
}

/** However long a backend asks us to wait, we try again within this. */
const MAX_RETRY_AFTER = 15 * 60_000;

/** Sends one request until the backend has taken it or refused it for good. */
export class Sender {
  constructor(
    private readonly exporter: Exporter,
    private readonly settings: ExporterSettings,
    private readonly context: Context,
    private readonly stopped: AbortSignal,
  ) {}

  /** Returns what was refused for good. It rejects only when the collector stops. */
  async deliver(batch: AnyBatch): Promise<Refusal[]> {
    const retry = this.settings.retry_on_failure;
    const began = performance.now();
    for (
      let interval = retry.initial_interval;
      ;
      interval = Math.min(interval * retry.multiplier, retry.max_interval)
    ) {
      const failure = await this.attempt(batch);
      if (!failure) return [];
      this.stopped.throwIfAborted();
      if (failure.remedy === "too_large" && batch.count > 1) {
        const refusals: Refusal[] = [];
        for (const half of halve(batch)) refusals.push(...(await this.deliver(half.fork() as AnyBatch)));
        return refusals;
      }
      const expired = retry.max_elapsed_time > 0 && performance.now() - began >= retry.max_elapsed_time;
      if (failure.remedy !== "retry" || !retry.enabled || expired) {
        this.count("send_failed", batch, batch.count);
        return [{ batch, reason: failure.message }];
      }
      const backoff = interval * (1 + retry.randomization_factor * (2 * Math.random() - 1));
      const delay = Math.max(backoff, Math.min(failure.retryAfter ?? 0, MAX_RETRY_AFTER));
      this.context.log.warn(
        { error: failure.message, retry_in_ms: Math.round(delay) },
        "Sending failed; the data stays queued",
      );
      await sleep(delay, undefined, { signal: this.stopped });
    }
  }

  count(outcome: "sent" | "send_failed" | "enqueue_failed", { signal }: Pick<AnyBatch, "signal">, items: number): void {
    this.context.meter
      .counter(`otelcol_exporter_${outcome}_${ITEM_NAMES[signal]}_total`, `Items by exporter: ${outcome}.`, [
        "exporter",
      ])
      .inc({ exporter: this.context.id }, items);
  }

  private async attempt(batch: AnyBatch): Promise<ExportError | undefined> {
    this.stopped.throwIfAborted();
    const attempt = new AbortController();
    const { timeout } = this.settings;
    const abort = () =>
      attempt.abort(new Error(this.stopped.aborted ? "the collector is stopping" : `no answer within ${timeout} ms`));
    const timer = timeout > 0 ? setTimeout(abort, timeout) : undefined;
    this.stopped.addEventListener("abort", abort);
    try {
      const rejected = Math.min(batch.count, (await this.exporter.send(batch, attempt.signal))?.rejected ?? 0);
      this.count("sent", batch, batch.count - rejected);
      if (rejected > 0) {
        this.count("send_failed", batch, rejected);
        this.context.log.warn({ rejected }, "The backend took a request but rejected part of it");
      }
      return undefined;
    } catch (error) {
      return error instanceof ExportError ? error : new ExportError("retry", describeError(error));
    } finally {
      clearTimeout(timer);
      this.stopped.removeEventListener("abort", abort);
    }
  }
}
