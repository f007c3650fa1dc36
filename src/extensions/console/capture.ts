import { type Alert, alertOf } from "../../component/index.js";
import type { AlertView } from "../../console/api.js";
import { type Batch, LogRecord, type Logs, type Span, type Traces } from "../../otlp/index.js";
import type { Archive, News } from "./archive.js";
import type { Clearance } from "./clearance.js";
import { textsOf } from "./detail.js";
import type { Recent, Sent } from "./recent.js";

/** How long a flagged trace is watched for more spans: longer than a sampler waits for its root. */
const FOLLOW_TIME = 15 * 60_000;
const MAX_FOLLOWED = 2000;
const MAX_REMEMBERED_SPANS = 20_000;

interface Followed {
  until: number;
  /** The size of each span that was taken. Exporters get copies, and a larger one has more content. */
  readonly sizes: Map<string, number>;
}

/** Copies flagged traces from the recent batches to the archive, both what came before the alert and after. */
export class Capture {
  private readonly followed = new Map<string, Followed>();
  private news = new Map<string, News>();
  /** The newest batch that was searched for every followed trace. */
  private searched = 0;

  constructor(
    private readonly recent: Recent,
    private readonly archive: Archive,
  ) {}

  flag(alert: Alert, now: number, { showsAlertText }: Clearance): void {
    // An alert about a queue or a day's budget may have no trace, and is filed under its own id.
    const traceId = alert.trace_id || alert.id;
    this.newsOf(traceId).alerts.push(viewOf(alert, showsAlertText));
    if (!this.followed.has(traceId)) this.followed.set(traceId, { until: now + FOLLOW_TIME, sizes: new Map() });
    this.searched = 0;
    for (const map of [this.followed, this.news]) {
      if (map.size > MAX_FOLLOWED) map.delete(map.keys().next().value as string);
    }
  }

  /** Searches until `deadline`, a reading of `performance.now()`. What it leaves is searched next time. */
  search(now: number, deadline: number): void {
    for (const [id, { until }] of this.followed) if (until < now) this.followed.delete(id);
    if (this.followed.size === 0 || this.searched === this.recent.newest) return;
    for (const sent of this.recent.oldestFirst()) {
      if (sent.sequence <= this.searched) continue;
      if (performance.now() > deadline) return;
      if (sent.signal !== "metrics" && sent.showsText) this.claim(sent, now);
      this.searched = sent.sequence;
    }
  }

  async save(): Promise<void> {
    const { news } = this;
    this.news = new Map();
    if (news.size > 0) await this.archive.add(news);
  }

  private claim(sent: Sent, now: number): void {
    const batch = sent.read() as Batch<"traces" | "logs">;
    sent.unclaimed ??= new Set(batch.items.map(({ traceId }) => traceId));
    for (const traceId of sent.unclaimed) {
      const trace = this.followed.get(traceId);
      if (!trace) continue;
      sent.unclaimed.delete(traceId);
      trace.until = now + FOLLOW_TIME;
      const part = batch.filter((item) => item.traceId === traceId && addsTo(trace, item));
      if (part.count > 0) this.newsOf(traceId).batches.push(part.fork() as Traces | Logs);
    }
  }

  private newsOf(traceId: string): News {
    const news = this.news.get(traceId) ?? { alerts: [], batches: [] };
    this.news.set(traceId, news);
    return news;
  }
}

function addsTo({ sizes }: Followed, item: Span | LogRecord): boolean {
  if (item instanceof LogRecord) return alertOf(item) === undefined;
  if (item.byteLength <= (sizes.get(item.spanId) ?? 0)) return false;
  if (sizes.size < MAX_REMEMBERED_SPANS) sizes.set(item.spanId, item.byteLength);
  return true;
}

function viewOf(alert: Alert, showsText: boolean): AlertView {
  const { id, signature, severity, service, summary, span_id } = alert;
  const evidence = textsOf(alert.evidence);
  const mentioned = Object.values(evidence).flatMap((text) => text.match(/\b[0-9a-f]{16}\b/g) ?? []);
  const text = showsText
    ? { service, summary, evidence }
    : { service: "", summary: "The details are withheld, since detect runs before redact.", evidence: {} };
  return { id, signature, severity, time: Date.parse(alert.time), spanIds: [span_id, ...mentioned], ...text };
}
