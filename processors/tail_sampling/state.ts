import type { Shelf, StatefulContext } from "agentcol";
import type { SamplerConfig } from "./config.js";
import type { Decision } from "./decision.js";
import { Judge } from "./judge.js";
import { DecisionMemory } from "./memory.js";
import { SamplerMetrics } from "./metrics.js";
import { noteOf } from "./note.js";
import { Replicas } from "./replicas.js";
import { WaitingTraces } from "./waiting.js";

/** What the intake of requests and the timer's decisions share. Making one takes over what the store holds. */
export class SamplerState {
  readonly judge: Judge;
  readonly shelf: Shelf;
  readonly waiting: WaitingTraces;
  readonly memory: DecisionMemory;
  readonly metrics: SamplerMetrics;
  /** Absent on a lone collector. */
  readonly replicas: Replicas | undefined;
  /** The room to make for requests that found the shelf full. */
  wantedBytes = 0;

  constructor(
    readonly config: SamplerConfig,
    readonly context: StatefulContext,
  ) {
    this.judge = new Judge(config, context);
    this.shelf = context.storage.shelf("held");
    this.waiting = new WaitingTraces(config);
    this.memory = new DecisionMemory(config.decision_cache, context.storage);
    this.metrics = new SamplerMetrics(context);
    if (context.shared.clustered) this.replicas = new Replicas(context, this.waiting.longestWait + config.orphan_wait);
    this.recover();
  }

  /** Counts a decision that stands, and tells the other replicas. */
  report(traceId: string, decision: Decision, earlier: Decision | undefined): void {
    this.metrics.decided(decision, earlier);
    this.replicas?.announce(traceId, decision);
  }

  /** Every wait starts anew, since senders need time to deliver what they could not while we were down. */
  private recover(): void {
    const { context, shelf, judge } = this;
    const now = context.clock.now();
    const pipelines = context.pipelines().filter(({ processors }) => processors.includes(context.id));
    const signals = new Set(pipelines.map(({ signal }) => signal));
    let stranded = 0;
    for (const entry of shelf.entries()) {
      if (!signals.has(entry.signal)) {
        stranded += entry.count;
        continue;
      }
      const [, id, fingerprint, evidence] = noteOf(entry);
      if (fingerprint === judge.fingerprint) this.waiting.add(id, evidence, entry, now);
      else {
        const batch = shelf.read(entry);
        this.waiting.add(id, batch ? judge.reader.read(batch) : [evidence[0], []], entry, now);
      }
    }
    if (stranded > 0) {
      context.log.warn(
        { items: stranded },
        "Held items stay in the store until a pipeline of their signal samples again",
      );
    }
  }
}
