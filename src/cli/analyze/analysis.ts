import { type Alert, OverloadedError, SetupError } from "../../component/index.js";
import { ModelCalls } from "../../genai/index.js";
import type { AnyBatch, Traces } from "../../otlp/index.js";
import type { Plan } from "../../service/index.js";
import { OfflineCollector } from "../offline/collector.js";
import type { Inputs } from "./inputs.js";
import { END } from "./plan.js";
import { cacheSavingBy } from "./pricing.js";
import { increment, largestFirst, type ModelReport, type Report, type SignatureReport } from "./report.js";
import { Shapes } from "./shapes.js";
import { WasteFinder } from "./waste.js";

const EXAMPLES = 3;
/** Long enough for every judgement to fall due. */
const QUIET_TIME = 3_600_000;
/** Data that is older than the clock by this much is not in the order of its time. */
const DISORDER = 10 * 60_000;

/** Runs saved data through a plan's processors, by the time of the traces, and tallies what comes out. */
export class Analysis {
  private readonly shapes = new Shapes();
  private readonly modelCalls = new ModelCalls();
  private readonly waste = new WasteFinder();
  private readonly models = new Map<string, ModelReport>();
  private readonly signatures = new Map<string, SignatureReport>();
  private logRecords = 0;

  constructor(private readonly plan: Plan) {}

  async run(inputs: Inputs, onBytes: (bytes: number) => void): Promise<Report> {
    let offline: OfflineCollector | undefined;
    try {
      for await (const { batch, time } of inputs.read(onBytes)) {
        if (batch.signal === "metrics") continue;
        offline ??= await this.start(time);
        const lead = time - offline.clock.now();
        // Where the data cannot move the clock, it moves by the amount read, so that traces still end.
        await offline.wait(lead < -DISORDER ? batch.count : lead);
        if (batch.signal === "logs") this.logRecords += batch.count;
        await feed(offline, batch.signal === "traces" ? this.shapes.observe(batch) : batch);
      }
    } finally {
      await offline?.finish(QUIET_TIME);
    }
    if (!offline) throw new SetupError("there are no spans or log records in what was given");
    this.shapes.finish();
    return this.report(inputs, offline);
  }

  private async start(time: number): Promise<OfflineCollector> {
    const offline = await OfflineCollector.start(this.plan, time, (_, batch) => {
      if (batch.signal === "traces") this.countUsage(batch);
    });
    offline.collector.events.on("alert", (alert) => this.countAlert(alert));
    return offline;
  }

  private countAlert({ signature, trace_id, summary }: Alert): void {
    const tally = this.signatures.get(signature) ?? { alerts: 0, examples: [] };
    this.signatures.set(signature, tally);
    if (tally.alerts++ < EXAMPLES) tally.examples.push({ trace_id, summary });
  }

  private countUsage(batch: Traces): void {
    for (const { span, step, usage } of this.modelCalls.among(batch)) {
      const { model = "unknown", cost } = step;
      const tally = this.models.get(model) ?? {
        model,
        calls: 0,
        input_tokens: 0,
        cached_tokens: 0,
        output_tokens: 0,
        cost: null,
      };
      this.models.set(model, tally);
      tally.calls++;
      tally.input_tokens += usage?.input ?? 0;
      tally.cached_tokens += usage?.cacheRead ?? 0;
      tally.output_tokens += usage?.output ?? 0;
      if (cost !== undefined) tally.cost = (tally.cost ?? 0) + cost;
      if (step.kind === "llm") this.waste.observe(span, step);
    }
  }

  private async report(inputs: Inputs, { collector, clock }: OfflineCollector): Promise<Report> {
    const { spans, traces, agentTraces, steps, vocabularies, broken } = this.shapes;
    const models = [...this.models.values()].sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0) || b.calls - a.calls);
    const mean = (total: number) => total / (agentTraces || 1);
    const pii = new Map<string, number>();
    const redactions = await collector.meter.registry.getSingleMetric("agentcol_redactions_total")?.get();
    for (const { labels, value } of redactions?.values ?? []) increment(pii, String(labels.entity), value);
    return {
      version: 1,
      files: inputs.count,
      skipped_files: inputs.skipped,
      spans,
      log_records: this.logRecords,
      traces,
      vocabularies: largestFirst(vocabularies),
      signatures: Object.fromEntries([...this.signatures].sort(([, a], [, b]) => b.alerts - a.alerts)),
      pii: largestFirst(pii),
      models,
      per_trace: {
        steps: mean(steps),
        prompt_tokens: mean(models.reduce((sum, { input_tokens }) => sum + input_tokens, 0)),
        cost: mean(models.reduce((sum, { cost }) => sum + (cost ?? 0), 0)),
      },
      broken,
      waste: await this.waste.report(cacheSavingBy(this.plan, clock.now())),
    };
  }
}

/** If what waits for a judgement fills the store, time passes until there is room. */
async function feed(offline: OfflineCollector, batch: AnyBatch): Promise<void> {
  const consume = () => offline.collector.consume(END, batch.fork() as AnyBatch);
  await consume().catch(async (error) => {
    if (!(error instanceof OverloadedError)) throw error;
    await offline.wait(DISORDER);
    await offline.collector.flush();
    await consume();
  });
  await offline.collector.flush();
}
