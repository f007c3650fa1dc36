import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import { formatProblem } from "../../config/index.js";
import {
  type Clock,
  type Context,
  describeError,
  type Extension,
  ITEM_NAMES,
  type Lifecycle,
  OverloadedError,
  type ReceiverContext,
  SetupError,
  systemClock,
} from "../component/index.js";
import type { AnyBatch, Signal } from "../otlp/index.js";
import { Gate } from "./gate.js";
import { Graph } from "./graph.js";
import { MemoryBudget } from "./memory-budget.js";
import { ownersIn } from "./owners.js";
import type { Plan, Planned } from "./plan.js";
import { Residents, type Wanted } from "./residents.js";
import { openSurroundings, type Surroundings } from "./surroundings.js";
import { createLogger } from "./telemetry/logger.js";

export interface RunOptions {
  readonly log?: Logger;
  readonly clock?: Clock;
}

/** The `service` keys that a reload can change. The rest shape what lasts as long as the process. */
const RELOADABLE = new Set(["pipelines", "extensions", "shutdown_timeout", "workers"]);

/** A running collector. */
export class Collector {
  private readonly receivers = new Residents<Lifecycle>();
  private readonly extensions = new Residents<Extension>();
  private readonly memory = new MemoryBudget();
  private readonly gate = new Gate();
  private graph: Graph;
  /** By receiver, the signals that the graph has a pipeline for. */
  private signals = new Map<string, ReadonlySet<Signal>>();
  private changing: Promise<unknown> = Promise.resolve();
  private started = false;
  private stopping: Promise<void> | undefined;

  private constructor(
    plan: Plan,
    private readonly surroundings: Surroundings,
  ) {
    this.graph = new Graph(plan, surroundings, this.extensions.running);
  }

  /** Resolves once every receiver listens. If a component cannot start, the others are stopped. */
  static async start(
    plan: Plan,
    { log = createLogger(plan.service.telemetry), clock = systemClock }: RunOptions = {},
  ): Promise<Collector> {
    const collector = new Collector(plan, await openSurroundings(plan.service, log, clock));
    try {
      await collector.run(plan);
    } catch (error) {
      await collector.stop();
      throw error;
    }
    collector.started = true;
    return collector;
  }

  get events(): Surroundings["events"] {
    return this.surroundings.events;
  }

  get meter(): Surroundings["meter"] {
    return this.surroundings.meter;
  }

  get log(): Logger {
    return this.surroundings.log;
  }

  /** Feeds a batch in as if `receiver` had received it, and resolves once it is stored. */
  async consume(receiver: string, batch: AnyBatch, transport = "program", onSafe?: () => void): Promise<void> {
    const { store, log } = this.surroundings;
    try {
      await this.gate.pass(() =>
        store.transact((transaction) => {
          if (!this.signals.get(receiver)?.has(batch.signal)) {
            throw new OverloadedError(`no ${batch.signal} pipeline starts at ${receiver}`);
          }
          if (onSafe) transaction.onSafe(onSafe);
          return batch.count > 0 ? this.graph.inputOf(receiver, batch.signal)(batch, transaction) : undefined;
        }),
      );
      this.count("accepted", batch, receiver, transport);
    } catch (error) {
      this.count("refused", batch, receiver, transport);
      if (!(error instanceof OverloadedError))
        log.error({ receiver, error: describeError(error) }, "A pipeline failed, so a request was refused");
      throw error;
    }
  }

  /** Resolves once every queue has sent what it holds. */
  flush(): Promise<void> {
    return this.graph.flush();
  }

  /**
   * Switches to another plan. Requests wait meanwhile, and what is stored carries over. If the plan
   * cannot start, the earlier one runs again and this rejects.
   */
  reload(plan: Plan): Promise<void> {
    const reloaded = this.changing.then(async () => {
      if (this.stopping) return;
      const earlier = this.graph.plan;
      const fixed = Object.keys({ ...earlier.service, ...plan.service }).filter(
        (key) => !RELOADABLE.has(key),
      ) as (keyof Plan["service"])[];
      const changed = fixed.find((key) => !isDeepStrictEqual(plan.service[key], earlier.service[key]));
      if (changed) throw new SetupError(`a change to service.${changed} needs a restart`);
      await this.run(plan).catch(async (error) => {
        await this.run(earlier);
        throw error;
      });
    });
    this.changing = reloaded.catch(() => {});
    return reloaded;
  }

  /** Stops intake, drains to the deadline, and leaves the rest in the store. It is safe to call twice. */
  stop(): Promise<void> {
    this.stopping ??= this.changing.then(async () => {
      await this.receivers.evict([]);
      await this.gate.close();
      await this.graph.stop("shutdown");
      await this.extensions.evict([]);
      await this.surroundings.close();
      this.gate.refuse(new OverloadedError("the collector has stopped"));
    });
    return this.stopping;
  }

  private count(outcome: "accepted" | "refused", batch: AnyBatch, receiver: string, transport: string): void {
    const name = `otelcol_receiver_${outcome}_${ITEM_NAMES[batch.signal]}_total`;
    this.meter
      .counter(name, `Items that a receiver ${outcome}.`, ["receiver", "transport"])
      .inc({ receiver, transport }, batch.count);
  }

  private async run(plan: Plan): Promise<void> {
    for (const warning of plan.warnings) this.log.warn(formatProblem(warning));
    const extensions = this.wantedExtensions(plan);
    const receivers = this.wantedReceivers(plan);
    await this.receivers.evict(receivers);
    await this.gate.close();
    await this.graph.stop("reload");
    await this.extensions.evict(extensions);

    this.graph = new Graph(plan, this.surroundings, this.extensions.running);
    this.signals = new Map(
      plan.pipelines.flatMap(({ receivers }) => receivers.map((id) => [id, signalsFrom(plan, id)])),
    );
    this.memory.adopt(plan);
    await this.extensions.admit(extensions);
    await this.graph.start();
    this.surroundings.store.keepOnly(ownersIn(plan));
    this.gate.open();
    await this.receivers.admit(receivers);
  }

  /** Those that others name come first. */
  private wantedExtensions(plan: Plan): Wanted<Extension>[] {
    const named = (planned: Planned<"extensions">) => extensionsNamedBy(planned, plan).length;
    return [...plan.extensions.values()]
      .sort((a, b) => named(a) - named(b))
      .map((planned) => ({
        id: planned.id,
        basis: basisOf(planned, plan),
        create: () => planned.definition.create(planned.config, this.lastingContext("extensions", planned.id)),
      }));
  }

  private wantedReceivers(plan: Plan): Wanted<Lifecycle>[] {
    return [...plan.receivers.values()].map((planned) => {
      const { id, definition, config } = planned;
      const signals = () => this.signals.get(id) ?? new Set<Signal>();
      const create = () => {
        const context: ReceiverContext = {
          ...this.lastingContext("receivers", id),
          get signals() {
            return signals();
          },
          consume: (batch, transport, onSafe) => this.consume(id, batch, transport, onSafe),
          leaseMemory: () => this.memory.lease(),
        };
        return definition.create(config, context);
      };
      return { id, basis: [basisOf(planned, plan), definition.followsSignals || signalsFrom(plan, id)], create };
    });
  }

  /** A context that speaks of whichever graph is running when it is asked. */
  private lastingContext(section: "receivers" | "extensions", id: string): Context {
    const current = () => this.graph.contextFor(section, id);
    return {
      ...current(),
      pipelines: () => this.graph.plan.pipelines,
      notify: (...args) => current().notify(...args),
      health: () => {
        const { refusing, impaired } = this.graph.health();
        const closed = this.stopping || !this.started ? ["the collector is starting or stopping"] : [];
        const { trouble } = this.surroundings.store;
        return { refusing: [...closed, ...(trouble ? [trouble] : []), ...refusing], impaired };
      },
    };
  }
}

function signalsFrom({ pipelines }: Plan, receiver: string): Set<Signal> {
  return new Set(pipelines.filter(({ receivers }) => receivers.includes(receiver)).map(({ signal }) => signal));
}

function extensionsNamedBy(
  { definition, config }: Planned<"receivers" | "extensions">,
  plan: Plan,
): Planned<"extensions">[] {
  const references = definition.references?.(config) ?? [];
  return references.flatMap(({ section, id }) => (section === "extensions" && plan.extensions.get(id)) || []);
}

function basisOf(planned: Planned<"receivers" | "extensions">, plan: Plan): unknown {
  return [planned.config, extensionsNamedBy(planned, plan).map(({ config }) => config)];
}
