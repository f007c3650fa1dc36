import type { Logger } from "pino";
import { formatProblem } from "../../config/index.js";
import {
  type Clock,
  describeError,
  ITEM_NAMES,
  type Lifecycle,
  OverloadedError,
  type ReceiverContext,
  systemClock,
} from "../component/index.js";
import type { AnyBatch } from "../otlp/index.js";
import { Graph } from "./graph.js";
import { createLogger } from "./logger.js";
import type { Plan } from "./plan.js";
import { openSurroundings, type Surroundings } from "./surroundings.js";

export interface RunOptions {
  readonly log?: Logger;
  readonly clock?: Clock;
}

/** A running collector. */
export class Collector {
  private readonly receivers: Lifecycle[] = [];
  private stopping: Promise<void> | undefined;

  private constructor(
    private readonly graph: Graph,
    private readonly surroundings: Surroundings,
  ) {}

  /** Resolves once every receiver listens. If a component cannot start, the others are stopped. */
  static async start(
    plan: Plan,
    { log = createLogger(plan.service), clock = systemClock }: RunOptions = {},
  ): Promise<Collector> {
    for (const warning of plan.warnings) log.warn(formatProblem(warning));
    const surroundings = await openSurroundings(plan.service, log, clock);
    const collector = new Collector(new Graph(plan, surroundings), surroundings);
    try {
      await collector.graph.start();
      await collector.startReceivers();
    } catch (error) {
      await collector.stop();
      throw error;
    }
    log.info("Everything is ready");
    return collector;
  }

  get events(): Surroundings["events"] {
    return this.surroundings.events;
  }

  get meter(): Surroundings["meter"] {
    return this.surroundings.meter;
  }

  /** Feeds a batch in as if `receiver` had received it, and resolves once it is stored. */
  async consume(receiver: string, batch: AnyBatch, transport = "program"): Promise<void> {
    const { store, log, meter } = this.surroundings;
    const count = (outcome: string) =>
      meter
        .counter(`otelcol_receiver_${outcome}_${ITEM_NAMES[batch.signal]}_total`, `Items that a receiver ${outcome}.`, [
          "receiver",
          "transport",
        ])
        .inc({ receiver, transport }, batch.count);
    try {
      if (batch.count > 0)
        await store.transact((transaction) => this.graph.inputOf(receiver, batch.signal)(batch, transaction));
      count("accepted");
    } catch (error) {
      count("refused");
      if (!(error instanceof OverloadedError))
        log.error({ receiver, error: describeError(error) }, "A pipeline failed, so a request was refused");
      throw error;
    }
  }

  /** Resolves once every queue has sent what it holds. */
  flush(): Promise<void> {
    return this.graph.flush();
  }

  /** Stops intake, drains to the deadline, and leaves the rest in the store. It is safe to call twice. */
  stop(): Promise<void> {
    this.stopping ??= (async () => {
      await Promise.allSettled(this.receivers.map(async (receiver) => receiver.stop?.()));
      await this.graph.stop();
      await this.surroundings.close();
    })();
    return this.stopping;
  }

  private async startReceivers(): Promise<void> {
    const { receivers, pipelines } = this.graph.plan;
    for (const { id, definition, config } of receivers.values()) {
      const context: ReceiverContext = {
        ...this.graph.contextFor("receivers", id),
        signals: new Set(pipelines.filter((pipeline) => pipeline.receivers.includes(id)).map(({ signal }) => signal)),
        consume: (batch, transport) => this.consume(id, batch, transport),
      };
      const receiver = await definition.create(config, context);
      this.receivers.push(receiver);
      await receiver.start?.();
    }
  }
}
