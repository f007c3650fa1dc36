import { createHmac } from "node:crypto";
import {
  type Alert,
  alertToLogs,
  type Context,
  describeError,
  SIGNATURES_ATTRIBUTE,
  type Span,
  type Transaction,
  type Verdict,
  type VerdictSubject,
} from "agentcol";
import { LRUCache } from "lru-cache";
import type { DetectConfig } from "./config.js";
import { keyOf } from "./keys.js";
import { isPlainName } from "./reading/secrets.js";
import type { Judgement, Policy } from "./rule.js";
import { ExpiringTable } from "./state/expiring-table.js";
import type { Trace } from "./state/trace.js";
import type { Verdicts } from "./verdicts.js";

/** A finding with all that is needed to raise it, so that it can be stored until then. */
export interface Charge {
  readonly alert: Omit<Alert, "time">;
  readonly verdict: Verdict["verdict"];
  readonly notify: boolean;
  /** The key of the trace's session. */
  readonly session: string | undefined;
}

type Mark = readonly [id: string, signature: string, spanId: string];

const MAX_MARKED_TRACES = 100_000;
/** How long a stopped run stops its session too, for agents that ask by session alone. */
const SESSION_STOP = 60_000;
const NONE: readonly string[] = [];

export const alertId = (scope: string, signature: string, variant = "") => keyOf(`${scope}:${signature}:${variant}`);

/** Raises each finding once, and remembers which spans it marks. */
export class Alerts {
  /** By trace id. */
  readonly marks: ExpiringTable<readonly Mark[]>;
  /** The ids of alerts that are about more than one trace. */
  readonly wide: ExpiringTable<true>;
  private readonly recent = new LRUCache<string, readonly Mark[]>({ max: MAX_MARKED_TRACES });
  private readonly counter;

  constructor(
    private readonly config: DetectConfig,
    private readonly verdicts: Verdicts,
    private readonly context: Context,
  ) {
    this.marks = new ExpiringTable("marks", context);
    this.wide = new ExpiringTable("sent", context);
    this.counter = context.meter.counter("agentcol_detect_findings_total", "Signatures raised.", ["signature"]);
    for (const [traceId, marks] of this.marks.entries()) this.recent.set(traceId, marks);
  }

  signaturesOf(traceId: string): readonly string[] {
    const marks = this.recent.peek(traceId);
    return marks ? [...new Set(marks.map(([, signature]) => signature))] : NONE;
  }

  wasRaised(traceId: string, signature: string, variant?: string): boolean {
    const marks = this.recent.peek(traceId)?.filter(([, name]) => name === signature) ?? [];
    return marks.some(([id]) => variant === undefined || id === alertId(traceId, signature, variant));
  }

  /** Lists the signatures on the span that completed their evidence, and on the root. */
  mark(spans: readonly Span[], traceId: string): void {
    const marks = this.recent.peek(traceId);
    for (const span of marks ? spans : []) {
      const names = marks?.flatMap(([, name, spanId]) => (span.isRoot || spanId === span.spanId ? name : [])) ?? [];
      if (names.length === 0) continue;
      const earlier = span.attributes.get(SIGNATURES_ATTRIBUTE);
      span.attributes.set(SIGNATURES_ATTRIBUTE, [...new Set([...(Array.isArray(earlier) ? earlier : []), ...names])]);
    }
  }

  charge(trace: Trace, policy: Policy, judgement: Judgement, spanId: string, scope = trace.id): Charge {
    const { session, service, id } = trace;
    const alert = {
      id: alertId(scope, policy.name, judgement.variant),
      signature: policy.name,
      severity: judgement.severity ?? policy.severity,
      trace_id: id,
      span_id: spanId,
      service,
      session_id: session === undefined ? null : this.sessionLabel(session),
      summary: judgement.summary,
      evidence: judgement.evidence,
      advice: policy.advice,
    };
    const places: Record<string, string> = {
      trace_id: id,
      span_id: spanId,
      service,
      session_id: alert.session_id ?? "",
    };
    const url = this.config.trace_url?.replace(/\{(\w+)\}/g, (_, name) =>
      encodeURIComponent(places[name]?.toWellFormed() ?? ""),
    );
    const verdict = judgement.verdict ?? policy.verdict;
    return { alert: { ...alert, url }, verdict, notify: policy.notify, session: session && keyOf(session) };
  }

  /** Does nothing if the finding has been raised before. */
  raise({ alert, verdict, notify, session }: Charge, transaction: Transaction): void {
    const { id, signature, trace_id: traceId, span_id: spanId, summary: reason } = alert;
    const earlier = this.recent.get(traceId) ?? this.marks.get(traceId) ?? [];
    if (earlier.some(([other]) => other === id)) return void this.recent.set(traceId, earlier);
    if (signature === "budget_exceeded") {
      if (this.wide.get(id)) return;
      this.wide.put(transaction, id, true);
    }
    const marks = [...earlier, [id, signature, spanId] as const];
    this.recent.set(traceId, marks);
    this.marks.put(transaction, traceId, marks);
    transaction.onAbort(() =>
      this.recent.set(
        traceId,
        this.recent.peek(traceId)?.filter(([other]) => other !== id),
      ),
    );
    transaction.onCommit(() => this.counter.inc({ signature }));

    this.verdicts.publish(`trace:${traceId}`, { verdict, signature, reason }, transaction);
    if (session) this.verdicts.publish(`session:${session}`, { verdict, signature, reason }, transaction, SESSION_STOP);
    if (notify) this.send(alert, transaction);
  }

  verdictKeys({ traceId, session }: VerdictSubject): string[] {
    if (traceId) return [`trace:${traceId}`];
    return session ? [`session:${keyOf(session)}`] : [];
  }

  /** Alerts have a quota of their own, so they get out even through the queue that is filling. */
  async warnOfQueue(exporter: string, fraction: number): Promise<void> {
    const { clock, storage, log } = this.context;
    const full = fraction >= 1;
    const alert = {
      id: alertId(`${exporter} ${Math.floor(clock.now() / 60_000)}`, "queue_filling", String(fraction)),
      signature: "queue_filling",
      severity: full ? "critical" : fraction >= 0.8 ? "error" : "warning",
      trace_id: "",
      span_id: "",
      service: "agentcol",
      session_id: null,
      summary: `The queue of ${exporter} is ${full ? "full" : `${fraction * 100}% full`}.`,
      evidence: { exporter, fraction },
      advice: "The collector's log says why that backend is not taking data. A full queue refuses senders, or drops.",
    } as const;
    await storage
      .transact((transaction) => {
        if (this.wide.get(alert.id)) return;
        this.wide.put(transaction, alert.id, true);
        this.send(alert, transaction);
      })
      .catch((error) => log.error({ error: describeError(error) }, "A queue warning could not be stored"));
  }

  private send(untimed: Charge["alert"], transaction: Transaction): void {
    const { context } = this;
    const alert = { ...untimed, time: new Date(context.clock.now()).toISOString() };
    if (this.config.notify.length > 0) context.notify(this.config.notify, alertToLogs(alert), transaction);
    transaction.onCommit(() => {
      context.log.warn({ signature: alert.signature, trace_id: alert.trace_id }, "A failure signature was found");
      context.events.emit("alert", alert);
    });
  }

  /** Some applications use an e-mail address or a phone number as the session id. */
  private sessionLabel(session: string): string {
    if (isPlainName(session)) return session;
    const mac = createHmac("sha256", this.context.deriveKey("alert sessions")).update(session);
    return `<SESSION:${mac.digest("hex").slice(0, 12)}>`;
  }
}
