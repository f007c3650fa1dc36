import type { Server } from "node:http";
import { type Alert, type Context, describeError, type Extension, listen } from "../../component/index.js";
import type { Detail, Flagged, Overview, Review, Tap, TraceView } from "../../console/api.js";
import type { AnyBatch } from "../../otlp/index.js";
import { Refusal } from "./access.js";
import { Archive, type KeptTrace } from "./archive.js";
import { Capture } from "./capture.js";
import { Clearance } from "./clearance.js";
import { pipelineView } from "./graph.js";
import type { ConsoleConfig } from "./index.js";
import { Recent } from "./recent.js";
import { createConsoleServer } from "./server.js";
import { tap } from "./tap.js";
import { Trace } from "./trace.js";
import { USAGE_STEP, UsageHistory } from "./usage.js";

const TICK = 1000;
/** The milliseconds of each tick that keeping flagged traces may take, and how many can be saved up. */
const ALLOWANCE = { closed: 4, open: 100, saved: 100 };
/** The page counts as open for this long after a request. */
const VISIT_TIME = 5000;
const NOT_KEPT = "This trace is not kept, or has made room for newer ones.";

/** What the console knows, and the answers that its server gives. */
export class Console implements Extension {
  private lastClearance: Clearance | undefined;
  private readonly recent: Recent;
  private readonly archive: Archive;
  private readonly capture: Capture;
  private readonly usage: UsageHistory;
  private readonly server: Server;

  private timers: (() => Promise<void>)[] = [];
  private credit = ALLOWANCE.saved;
  private visitedAt = Number.NEGATIVE_INFINITY;
  /** The trace that was read last, since its spans are asked for one by one. */
  private opened: { kept: KeptTrace; trace: Trace } | undefined;

  constructor(
    private readonly config: ConsoleConfig,
    private readonly context: Context,
  ) {
    this.recent = new Recent(config.recent_mib * 2 ** 20);
    this.archive = new Archive(context.storage, config.flagged_mib * 2 ** 20);
    this.capture = new Capture(this.recent, this.archive);
    this.usage = new UsageHistory(context.meter);
    this.server = createConsoleServer(this, config.token, context.log);
  }

  async start(): Promise<void> {
    const { events, clock, log } = this.context;
    const { host, port } = this.config.endpoint;
    await this.usage.mark(clock.now());
    await listen(this.server, { host, port });
    events.on("queued", this.onQueued).on("alert", this.onAlert);
    this.timers = [clock.every(TICK, () => this.tick()), clock.every(USAGE_STEP, () => this.usage.mark(clock.now()))];
    log.info(`The console is at http://${host.includes(":") ? `[${host}]` : host || "localhost"}:${port}`);
  }

  async stop(): Promise<void> {
    this.context.events.off("queued", this.onQueued).off("alert", this.onAlert);
    this.server.close().closeAllConnections();
    for (const stopTimer of this.timers) await stopTimer();
    await this.keepFlagged(TICK);
  }

  async overview(): Promise<Overview> {
    const { meter, clock } = this.context;
    const { refusing, impaired } = this.context.health();
    const flagged = this.archive.newestFirst();
    const pipelines = this.context.pipelines();
    const exporters = pipelines.flatMap(({ exporters, connectors }) =>
      exporters.filter((id) => !connectors.includes(id)),
    );
    this.visitedAt = clock.now();
    return {
      time: clock.now(),
      problems: [...refusing, ...impaired],
      pipelines: await Promise.all(pipelines.map((pipeline) => pipelineView(pipeline, meter))),
      exporters: [...new Set([...exporters, ...this.recent.exporters])].map((id) => ({
        id,
        withheld: !this.clearance.shows(id, "traces") || !this.clearance.shows(id, "logs"),
      })),
      usage: await this.usage.view(),
      flagged: flagged.length,
      unreviewed: flagged.filter(({ review }) => !review).length,
    };
  }

  flagged(): Flagged[] {
    return this.archive
      .newestFirst()
      .map(({ traceId, alerts, review, pieces }) => ({ traceId, alerts, review, pieces }));
  }

  async trace(traceId: string): Promise<TraceView> {
    await this.keepFlagged(ALLOWANCE.open);
    const { kept, trace } = this.open(traceId);
    const { alerts, review, pieces, truncated } = kept;
    return { traceId, alerts, review, pieces, truncated, spans: trace.rows(alerts), ...trace.exchange() };
  }

  span(traceId: string, spanId: string): Detail {
    const detail = this.open(traceId).trace.detail(spanId);
    if (!detail) throw new Refusal(404, "The trace has no such span.");
    return detail;
  }

  tap(exporter: string, after: number): Tap {
    return tap(this.recent, exporter, after);
  }

  async review(traceId: string, judgement: Omit<Review, "time"> | undefined): Promise<void> {
    const review = judgement && { ...judgement, time: this.context.clock.now() };
    if (!(await this.archive.review(traceId, review))) throw new Refusal(404, NOT_KEPT);
  }

  /** One line of JSON a reviewed trace, oldest first. */
  *goldenSet(): Iterable<string> {
    for (const kept of this.archive.newestFirst().reverse()) {
      if (!kept.review) continue;
      const trace = new Trace(this.archive.read(kept));
      const { input = null, output = null } = trace.exchange();
      const example = {
        trace_id: kept.traceId,
        service: kept.alerts[0]?.service,
        signatures: [...new Set(kept.alerts.map(({ signature }) => signature))],
        input,
        output,
        tool_calls: trace.toolCalls(),
        verdict: kept.review.verdict,
        comment: kept.review.comment,
        reviewed_at: new Date(kept.review.time).toISOString(),
      };
      yield `${JSON.stringify(example)}\n`;
    }
  }

  private readonly onQueued = (exporter: string, batch: AnyBatch) => {
    this.recent.add(exporter, batch, this.context.clock.now(), this.clearance);
  };

  private readonly onAlert = (alert: Alert) => this.capture.flag(alert, this.context.clock.now(), this.clearance);

  /** The console outlives a reload, which changes the pipelines. */
  private get clearance(): Clearance {
    const pipelines = this.context.pipelines();
    if (this.lastClearance?.pipelines !== pipelines) this.lastClearance = new Clearance(pipelines);
    return this.lastClearance;
  }

  private open(traceId: string): { kept: KeptTrace; trace: Trace } {
    const kept = this.archive.get(traceId);
    if (!kept) throw new Refusal(404, NOT_KEPT);
    if (this.opened?.kept !== kept) this.opened = { kept, trace: new Trace(this.archive.read(kept)) };
    return this.opened;
  }

  /** Work is paid for from an allowance, so that a storm of alerts cannot slow the pipelines. */
  private async tick(): Promise<void> {
    const isOpen = this.context.clock.now() - this.visitedAt < VISIT_TIME;
    if (!isOpen) this.opened = undefined;
    this.credit = Math.min(ALLOWANCE.saved, this.credit + (isOpen ? ALLOWANCE.open : ALLOWANCE.closed));
    if (this.credit > 0) await this.keepFlagged(this.credit / 2);
  }

  private async keepFlagged(searchTime: number): Promise<void> {
    const began = performance.now();
    this.capture.search(this.context.clock.now(), began + searchTime);
    // Storing what was found takes about as long again.
    this.credit -= 2 * (performance.now() - began);
    await this.capture
      .save()
      .catch((error) => this.context.log.warn({ error: describeError(error) }, "Flagged traces could not be kept"));
  }
}
