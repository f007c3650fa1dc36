import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import {
  type Context,
  type Exporter,
  type ExporterSettings,
  exporterSettings,
  forBackend,
  VirtualClock,
} from "../../component/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import { Collector, type Plan } from "../../service/index.js";
import type { Planned } from "../../service/plan.js";
import { serviceSettings } from "../../service/settings.js";

/** Told of each batch, as `exporter` would send it. */
export type Sink = (exporter: string, batch: AnyBatch) => void;

/** Time passes in steps, so that each timer can act on what the one before it did. */
const STEPS = 10;
const MIN_STEP = 100;

/** A config's processors and connectors, cut off from the world: no port, backend, Redis or data folder. */
export class OfflineCollector {
  private constructor(
    readonly collector: Collector,
    readonly clock: VirtualClock,
    private readonly scratch: string,
    private readonly finished: AbortController,
  ) {}

  static async start(plan: Plan, time: number, sink: Sink): Promise<OfflineCollector> {
    const clock = new VirtualClock(time);
    const log = pino({ level: "error" }, process.stderr);
    const scratch = mkdtempSync(join(tmpdir(), "agentcol-offline-"));
    const finished = new AbortController();
    const untilFinished: Sink = (exporter, batch) => {
      if (!finished.signal.aborted) sink(exporter, batch);
    };
    const collector = await Collector.start(isolated(plan, untilFinished, scratch), { clock, log });
    return new OfflineCollector(collector, clock, scratch, finished);
  }

  async wait(milliseconds: number): Promise<void> {
    const steps = Math.min(STEPS, Math.ceil(milliseconds / MIN_STEP));
    const began = this.clock.now();
    for (let step = 1; step <= steps; step++) {
      await this.clock.advance(began + Math.round((milliseconds * step) / steps) - this.clock.now());
    }
  }

  /** Lets time pass, hands the sink all that is queued, and stops. */
  async finish(milliseconds: number): Promise<void> {
    try {
      await this.wait(milliseconds);
      await this.collector.flush();
    } finally {
      // A processor may let go of what it holds as it stops, which a running collector would not have sent yet.
      this.finished.abort();
      await this.collector.stop();
      rmSync(this.scratch, { recursive: true, force: true });
    }
  }
}

function isolated(plan: Plan, sink: Sink, scratch: string): Plan {
  const service = serviceSettings.parse({
    pipelines: plan.service.pipelines,
    secret: plan.service.secret ?? "the same pseudonyms in every offline run",
    storage: { type: "memory" },
    telemetry: { metrics: { level: "none" } },
  });
  const replaced = <T>(components: Map<string, T>, replace: (planned: T) => T) =>
    new Map([...components].map(([id, planned]) => [id, replace(planned)]));
  return {
    ...plan,
    service,
    receivers: new Map(),
    extensions: new Map(),
    processors: replaced(plan.processors, (planned) => offloadingTo(scratch, planned)),
    exporters: replaced(plan.exporters, (planned) => recording(planned, sink)),
    warnings: [],
  };
}

/** `content` is the one processor that writes outside the store. */
function offloadingTo(directory: string, planned: Planned<"processors">): Planned<"processors"> {
  if (planned.definition.type !== "content") return planned;
  return { ...planned, config: { ...(planned.config as object), s3: undefined, directory } };
}

/** Keeps what shapes an exporter's data: its own processors, and its `backend`. */
function recording({ id, definition, config }: Planned<"exporters">, sink: Sink): Planned<"exporters"> {
  const { processors, backend } = config as ExporterSettings & Parameters<typeof forBackend>[0];
  const exporter: Exporter = { send: async (batch) => void sink(id, batch), maxConcurrency: 1 };
  const create = (_: unknown, context: Context) => forBackend({ backend, headers: {} }, context, exporter);
  return { id, definition: { ...definition, create }, config: exporterSettings.parse({ processors }) };
}
