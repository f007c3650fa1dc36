import {
  type Batching,
  type Connector,
  type Context,
  describeError,
  type ExporterSettings,
  type Extension,
  type Health,
  type Lifecycle,
  type PipelineDescription,
  type StatefulContext,
  type StatefulProcessor,
} from "../component/index.js";
import type { AnyBatch, Signal } from "../otlp/index.js";
import { type Consumer, chain, fanOut, type Handler, handlerOf, inSequence, itemCounter } from "./chain.js";
import { Destination } from "./export/destination.js";
import { type Plan, statelessFactory } from "./plan.js";
import type { Section } from "./registry.js";
import type { Surroundings } from "./surroundings.js";
import { WorkerPool } from "./workers/pool.js";

/** Everything behind the receivers: the processors, connectors and exporters of one plan. */
export class Graph {
  private readonly destinations = new Map<string, Destination>();
  private readonly processors = new Map<string, StatefulProcessor>();
  private readonly connectors = new Map<string, Connector>();
  /** By pipeline and the number of its processors that a batch has passed. */
  private readonly consumers = new Map<string, Consumer>();
  private readonly started: Lifecycle[] = [];
  private workers: WorkerPool | undefined;

  constructor(
    readonly plan: Plan,
    private readonly surroundings: Surroundings,
    private readonly extensions: ReadonlyMap<string, Extension>,
  ) {}

  /** Starts components from the far end, so that each can hand data on from its first moment. */
  async start(): Promise<void> {
    const { plan, surroundings } = this;
    for (const { id, definition, config } of plan.exporters.values()) {
      const context = this.contextFor("exporters", id);
      const exporter = await definition.create(config, context);
      const settings = {
        ...(config as ExporterSettings),
        upstream: this.batchingBefore(id),
        drainTime: plan.service.shutdown_timeout,
      };
      this.destinations.set(id, new Destination(exporter, settings, context, surroundings.store));
    }
    for (const { id, definition, config } of plan.connectors.values()) {
      this.connectors.set(id, await definition.create(config, this.contextFor("connectors", id)));
    }
    for (const planned of plan.processors.values()) {
      const create = statelessFactory(planned) ?? planned.definition.create;
      this.processors.set(planned.id, await create(planned.config, this.processorContext(planned.id)));
    }
    const lastFirst = [...this.processors.values()].reverse();
    this.workers = WorkerPool.for(plan, surroundings);
    const outputs = [...this.destinations.values(), ...this.connectors.values()];
    for (const component of [...outputs, ...(this.workers ? [this.workers] : []), ...lastFirst]) {
      this.started.push(component);
      await component.start?.();
    }
  }

  /** Stops in the order of the data. Queues drain side by side, to one deadline. */
  async stop(reason: "shutdown" | "reload"): Promise<void> {
    const draining: Promise<void>[] = [];
    for (const component of this.started.splice(0).reverse()) {
      const stop = async () => component.stop?.(reason);
      const report = (error: unknown) =>
        this.surroundings.log.error({ error: describeError(error) }, "A component did not stop cleanly");
      if (component instanceof Destination) draining.push(stop().catch(report));
      else await Promise.all(draining).then(stop).catch(report);
    }
    await Promise.all(draining);
  }

  /** Resolves once every queue has sent what it holds. */
  async flush(): Promise<void> {
    await Promise.all([...this.destinations.values()].map((destination) => destination.flush()));
  }

  health(): Health {
    const full = [...this.destinations].filter(([, destination]) => destination.refusing);
    const { shared } = this.surroundings;
    return {
      refusing: full.map(([id]) => `the queue of ${id} is full`),
      impaired: shared.degraded ? ["the cluster's shared state is unreachable"] : [],
    };
  }

  /** Where a receiver's batches of one signal go. */
  inputOf(receiver: string, signal: Signal): Consumer {
    return this.memoized(`input ${signal} ${receiver}`, () =>
      fanOut(this.pipelinesFrom(receiver, signal).map((pipeline) => this.restOf(pipeline, 0))),
    );
  }

  contextFor(section: Section, id: string): Context {
    const { log, meter, clock, store, shared, findings, events, deriveKey } = this.surroundings;
    return {
      id,
      log: log.child({ component: `${section}/${id}` }),
      meter,
      clock,
      storage: store.storageFor(`${section}/${id}`),
      shared,
      findings,
      events,
      deriveKey,
      plugins: this.plan.plugins,
      pipelines: () => this.plan.pipelines,
      health: () => this.health(),
      extension: (extension) => found(this.extensions, extension),
      notify: (exporters, alerts, transaction) => {
        const encoded = alerts.fork();
        for (const exporter of exporters) found(this.destinations, exporter).addAlerts(encoded, transaction);
      },
    };
  }

  private processorContext(id: string): StatefulContext {
    return {
      ...this.contextFor("processors", id),
      resume: async (batch, flow) => {
        // What was held under a pipeline that has since been renamed goes down one that remains.
        const candidates = this.plan.pipelines.filter(
          ({ signal, processors }) => signal === batch.signal && processors.includes(id),
        );
        const pipeline = candidates.find((candidate) => candidate.id === flow.pipeline) ?? candidates[0];
        if (!pipeline) throw new Error(`no ${batch.signal} pipeline runs ${id}`);
        const outgoing = itemCounter(this.surroundings.meter, "outgoing").labels(id, batch.signal);
        flow.transaction.onCommit(() => outgoing.inc(batch.count));
        if (batch.count > 0) await this.restOf(pipeline, pipeline.processors.indexOf(id) + 1)(batch, flow.transaction);
      },
    };
  }

  private restOf(pipeline: PipelineDescription, passed: number): Consumer {
    return this.memoized(`rest ${passed} ${pipeline.id}`, () => {
      const outputs = fanOut(pipeline.exporters.map((id) => this.outputTo(id, pipeline)));
      return chain(this.handlers(pipeline.processors.slice(passed), pipeline.signal), pipeline.id, outputs);
    });
  }

  private outputTo(id: string, pipeline: PipelineDescription): Consumer {
    const connector = this.connectors.get(id);
    if (!connector) {
      const destination = found(this.destinations, id);
      const handlers = this.handlers(destination.settings.processors, pipeline.signal);
      return chain(handlers, pipeline.id, (batch, transaction) => destination.add(batch, transaction));
    }
    const targets = new Map(
      this.pipelinesFrom(id, pipeline.signal).map((target) => [target.id, this.restOf(target, 0)]),
    );
    const ids = [...targets.keys()];
    return async (batch, transaction) => {
      // Every share is copied before any pipeline can edit a resource that the shares have in common.
      const shares = [...connector.route(batch, ids)].map(
        ([target, share]) => [target, share.fork() as AnyBatch] as const,
      );
      for (const [target, share] of shares) if (share.count > 0) await found(targets, target)(share, transaction);
    };
  }

  /** With workers, each run of stateless processors becomes one handler, so that a batch crosses over once for it. */
  private handlers(ids: readonly string[], signal: Signal): Handler[] {
    const runs: { shared: boolean; ids: string[]; handlers: Handler[] }[] = [];
    for (const id of ids) {
      const handler = handlerOf(id, found(this.processors, id), signal, this.surroundings.meter);
      if (!handler) continue;
      const shared = statelessFactory(found(this.plan.processors, id)) !== undefined;
      if (runs.at(-1)?.shared !== shared) runs.push({ shared, ids: [], handlers: [] });
      runs.at(-1)?.ids.push(id);
      runs.at(-1)?.handlers.push(handler);
    }
    return runs.flatMap((run) =>
      run.shared && this.workers ? this.workers.handlerFor(run.ids, inSequence(run.handlers)) : run.handlers,
    );
  }

  private pipelinesFrom(source: string, signal: Signal): PipelineDescription[] {
    return this.plan.pipelines.filter((pipeline) => pipeline.signal === signal && pipeline.receivers.includes(source));
  }

  /** What the processors before an exporter, such as `batch`, ask of its queue. */
  private batchingBefore(exporter: string): Batching[] {
    const { pipelines, processors } = this.plan;
    return pipelines
      .filter((pipeline) => pipeline.exporters.includes(exporter))
      .flatMap((pipeline) => pipeline.processors.map((id) => found(processors, id)))
      .flatMap(({ definition, config }) => (definition.stateful ? [] : (definition.batching?.(config) ?? [])));
  }

  private memoized(key: string, build: () => Consumer): Consumer {
    if (!this.consumers.has(key)) this.consumers.set(key, build());
    return found(this.consumers, key);
  }
}

function found<T>(components: ReadonlyMap<string, T>, id: string): T {
  const component = components.get(id);
  if (component === undefined) throw new Error(`"${id}" is not running; name it in the definition's references`);
  return component;
}
