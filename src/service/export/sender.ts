import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Context,
  describeError,
  ExportError,
  type ExporterSettings,
  ITEM_NAMES,
  type Receipt,
} from "../../component/index.js";
import { type AnyBatch, halve } from "../../otlp/index.js";
import { Throttle } from "../../store/index.js";

export interface Outcome {
  /** What the backend refused for good. */
  readonly refusals: { readonly batch: AnyBatch; readonly reason: string }[];
  /** What is left because sending was interrupted. */
  readonly unsent: AnyBatch[];
}

export interface SenderOptions {
  readonly settings: ExporterSettings;
  readonly context: Pick<Context, "id" | "log" | "meter">;
  send(batch: AnyBatch, abort: AbortSignal): Promise<Receipt | undefined>;
  onRetry(): void;
}

/** However long a backend asks us to wait, we try again within this. */
const MAX_RETRY_AFTER = 15 * 60_000;
/** The refusals in a row, beyond those it takes to reach one item, after which a backend is taken to refuse all. */
const SPARE_REFUSALS = 8;

export function countItems(
  { id, meter }: SenderOptions["context"],
  outcome: "sent" | "send_failed" | "enqueue_failed",
  { signal, count }: Pick<AnyBatch, "signal" | "count">,
): void {
  meter
    .counter(`otelcol_exporter_${outcome}_${ITEM_NAMES[signal]}_total`, `Items by exporter: ${outcome}.`, ["exporter"])
    .inc({ exporter: id }, count);
}

/** Sends requests to one backend until it has taken them or refused them for good. */
export class Sender {
  /** The requests that have failed and will be tried again. */
  retrying = 0;
  private readonly halting = new AbortController();
  private readonly attempts = new Set<AbortController>();
  private readonly throttle = new Throttle();
  /** A backend that asks for a pause gets it from every request. */
  private pausedUntil = 0;
  private warned = false;

  constructor(private readonly options: SenderOptions) {
    setMaxListeners(0, this.halting.signal);
  }

  get halted(): boolean {
    return this.halting.signal.aborted;
  }

  /** Begins no further attempt. */
  halt(): void {
    this.halting.abort();
  }

  abortAttempts(): void {
    for (const attempt of this.attempts) attempt.abort(new Error("the exporter is stopping"));
  }

  /** Waits, unless the sender is halted. */
  async pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.halting.signal }).catch(() => {});
  }

  /** Sends the requests in order, halving those that the backend may take in part. */
  async deliver(requests: readonly AnyBatch[], isWanted: () => boolean): Promise<Outcome> {
    const outcome: Outcome = { refusals: [], unsent: [...requests] };
    const { refusals, unsent } = outcome;
    const patience = Math.log2(requests.reduce((most, { count }) => Math.max(most, count), 1)) + SPARE_REFUSALS;
    let refusedInARow = 0;
    for (let batch = unsent[0]; batch; batch = unsent[0]) {
      const result = await this.persist(batch, isWanted);
      if (result === "interrupted") break;
      unsent.shift();
      if (result === "sent") {
        refusedInARow = 0;
        continue;
      }
      const divisible = result.remedy === "too_large" || (result.remedy === "bad_data" && refusedInARow++ < patience);
      if (divisible && batch.count > 1) unsent.unshift(...halve(batch).map((half) => half.fork() as AnyBatch));
      else refusals.push({ batch, reason: result.message });
    }
    return outcome;
  }

  private async persist(batch: AnyBatch, isWanted: () => boolean): Promise<"sent" | "interrupted" | ExportError> {
    const retry = this.options.settings.retry_on_failure;
    const began = performance.now();
    let interval = retry.initial_interval;
    let failed = false;
    try {
      for (;;) {
        while (this.pausedUntil > Date.now() && !this.halted) await this.pause(this.pausedUntil - Date.now());
        if (this.halted || !isWanted()) return "interrupted";
        const failure = await this.attempt(batch);
        if (!failure) return "sent";
        if (failure.remedy !== "retry") return failure;
        if (this.halted) return "interrupted";
        const expired = retry.max_elapsed_time > 0 && performance.now() - began >= retry.max_elapsed_time;
        if (!retry.enabled || expired) return failure;
        if (!failed) this.retrying++;
        failed = true;
        this.noteRetry(failure);
        await this.pause(interval * (1 + retry.randomization_factor * (2 * Math.random() - 1)));
        interval = Math.min(interval * retry.multiplier, retry.max_interval);
      }
    } finally {
      if (failed) this.retrying--;
    }
  }

  private noteRetry({ message, retryAfter = 0 }: ExportError): void {
    const { context, onRetry } = this.options;
    this.pausedUntil = Math.max(this.pausedUntil, Date.now() + Math.min(retryAfter, MAX_RETRY_AFTER));
    context.meter
      .counter("agentcol_exporter_retries_total", "Requests that failed and will be sent again.", ["exporter"])
      .inc({ exporter: context.id });
    if (this.throttle.allows("retry")) {
      context.log.warn({ error: message }, "Sending failed; the data stays queued");
      this.warned = true;
    }
    onRetry();
  }

  private async attempt(batch: AnyBatch): Promise<ExportError | undefined> {
    const { settings, send } = this.options;
    const { timeout } = settings;
    const attempt = new AbortController();
    const expire = () => attempt.abort(new Error(`no answer within ${timeout} ms`));
    const timer = timeout > 0 ? setTimeout(expire, timeout) : undefined;
    this.attempts.add(attempt);
    try {
      // An exporter that misses the signal must not hold its queue, or the collector's exit, for ever.
      const receipt = await new Promise<Receipt | undefined>((resolve, reject) => {
        attempt.signal.addEventListener("abort", () => reject(attempt.signal.reason));
        send(batch, attempt.signal).then(resolve, reject);
      });
      this.noteSent(batch, Math.min(batch.count, receipt?.rejected ?? 0));
      return undefined;
    } catch (error) {
      return error instanceof ExportError ? error : new ExportError("retry", describeError(error));
    } finally {
      clearTimeout(timer);
      this.attempts.delete(attempt);
    }
  }

  private noteSent({ signal, count }: AnyBatch, rejected: number): void {
    const { context } = this.options;
    countItems(context, "sent", { signal, count: count - rejected });
    if (this.warned) context.log.info("Sending works again");
    this.warned = false;
    if (rejected <= 0) return;
    countItems(context, "send_failed", { signal, count: rejected });
    if (this.throttle.allows("partial")) {
      context.log.warn({ rejected }, "The backend took a request but rejected part of it");
    }
  }
}
