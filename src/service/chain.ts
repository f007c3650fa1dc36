import { type Flow, ITEM_NAMES, type Meter, type StatefulProcessor, type Transaction } from "../component/index.js";
import type { AnyBatch, Signal } from "../otlp/index.js";

/**
 * One stage's input. It owns the batch it is given, records its writes in the transaction, and
 * resolves when it has handed everything on.
 */
export type Consumer = (batch: AnyBatch, transaction: Transaction) => void | Promise<void>;

/** What one or more processors do to a batch. Stateless ones take no `flow`. */
export type Handler = (batch: AnyBatch, flow?: Flow) => AnyBatch | Promise<AnyBatch>;

export function itemCounter(meter: Meter, direction: "incoming" | "outgoing") {
  const help = `The ${direction} ${Object.values(ITEM_NAMES).join(", ")}.`;
  return meter.counter(`otelcol_processor_${direction}_items_total`, help, ["processor", "otel_signal"]);
}

/** A processor's handler for a signal, if it has one, with the items counted on the way in and out. */
export function handlerOf(id: string, processor: StatefulProcessor, signal: Signal, meter: Meter): Handler | undefined {
  const handle = (processor[signal] as Handler | undefined)?.bind(processor);
  if (!handle) return undefined;
  const incoming = itemCounter(meter, "incoming").labels(id, signal);
  const outgoing = itemCounter(meter, "outgoing").labels(id, signal);
  return async (batch, flow) => {
    incoming.inc(batch.count);
    const result = await handle(batch, flow);
    outgoing.inc(result.count);
    return result;
  };
}

/** Runs handlers in order, until nothing is left of the batch. */
export function inSequence(handlers: readonly Handler[]): Handler {
  return async (batch, flow) => {
    let rest = batch;
    for (const handle of handlers) if (rest.count > 0) rest = await handle(rest, flow);
    return rest;
  };
}

/** Runs a batch through `handlers`, and gives what is left to `next`. */
export function chain(handlers: readonly Handler[], pipeline: string, next: Consumer): Consumer {
  if (handlers.length === 0) return next;
  const handle = inSequence(handlers);
  return async (batch, transaction) => {
    const result = await handle(batch, { pipeline, transaction });
    if (result.count > 0) await next(result, transaction);
  };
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
