import { type Flow, ITEM_NAMES, type Meter, type StatefulProcessor, type Transaction } from "../component/index.js";
import type { AnyBatch, Signal } from "../otlp/index.js";

/**
 * One stage's input. It owns the batch it is given, records its writes in the transaction, and
 * resolves when it has handed everything on.
 */
export type Consumer = (batch: AnyBatch, transaction: Transaction) => void | Promise<void>;

export interface Stage {
  readonly id: string;
  readonly processor: StatefulProcessor;
}

type Handler = (batch: AnyBatch, flow: Flow) => AnyBatch | Promise<AnyBatch>;

/** Runs a batch through `stages` in order, and gives what is left to `next`. */
export function chain(
  stages: readonly Stage[],
  route: { id: string; signal: Signal },
  meter: Meter,
  next: Consumer,
): Consumer {
  const { id: pipeline, signal } = route;
  return stages.reduceRight((rest: Consumer, { id, processor }): Consumer => {
    const handle = (processor[signal] as Handler | undefined)?.bind(processor);
    if (!handle) return rest;
    const [incoming, outgoing] = (["incoming", "outgoing"] as const).map((direction) =>
      meter
        .counter(
          `otelcol_processor_${direction}_items_total`,
          `The ${direction} ${Object.values(ITEM_NAMES).join(", ")}.`,
          ["processor", "otel_signal"],
        )
        .labels(id, signal),
    );
    return async (batch, transaction) => {
      incoming?.inc(batch.count);
      const result = await handle(batch, { pipeline, transaction });
      outgoing?.inc(result.count);
      if (result.count > 0) await rest(result, transaction);
    };
  }, next);
}

/** Gives each consumer its own copy of the batch, over the same bytes. */
export function fanOut(consumers: readonly Consumer[]): Consumer {
  const [only] = consumers;
  if (only && consumers.length === 1) return only;
  return async (batch, transaction) => {
    const encoded = batch.fork();
    for (const consume of consumers) await consume(encoded.fork() as AnyBatch, transaction);
  };
}
