/** The circuit breaker, from the agent's side. It loads nothing else of the collector. */
import { trace } from "@opentelemetry/api";
import type { Verdict } from "../component/findings.js";

export type { Verdict };

export interface VerdictOptions {
  /** The `verdict` extension's base URL; `http://localhost:4381` by default. */
  readonly endpoint?: string;
  /** With neither this nor `traceId`, the trace is that of the active OpenTelemetry span. */
  readonly traceparent?: string;
  readonly traceId?: string;
  readonly sessionId?: string;
  /** The `service.name`, so that a day's budget also stops a run that has sent no span yet. */
  readonly service?: string;
  readonly token?: string;
  /** In milliseconds; 500 by default. */
  readonly timeout?: number;
}

/** The collector says that the agent must stop. */
export class BudgetExhausted extends Error {
  override readonly name = "BudgetExhausted";
  /** `budget_exceeded`, `tool_loop` or another signature. */
  readonly signature: string | null;

  constructor({ reason, signature }: Verdict) {
    super(reason);
    this.signature = signature;
  }
}

/**
 * Asks whether the agent may go on, and throws `BudgetExhausted` if not. When the collector gives no
 * verdict the answer is `continue`, with the cause as its reason.
 *
 * @example
 * const { verdict } = await checkVerdict({ sessionId });
 * if (verdict === "wrap_up") messages.push({ role: "user", content: "Finish with what you have." });
 */
export async function checkVerdict(options: VerdictOptions = {}): Promise<Verdict> {
  const { endpoint = "http://localhost:4381", traceparent, sessionId, service, token, timeout = 500 } = options;
  const traceId = options.traceId ?? (traceparent ? undefined : trace.getActiveSpan()?.spanContext().traceId);
  const url = new URL(`${endpoint.replace(/\/$/, "")}/v1/verdict`);
  for (const [name, value] of Object.entries({ traceparent, trace_id: traceId, session_id: sessionId, service })) {
    if (value) url.searchParams.set(name, value);
  }
  const answer = await ask(url, token, timeout).catch(() => goOn("The collector could not be reached."));
  if (answer.verdict === "stop") throw new BudgetExhausted(answer);
  return answer;
}

const goOn = (reason: string): Verdict => ({ verdict: "continue", signature: null, reason });

async function ask(url: URL, token: string | undefined, timeout: number): Promise<Verdict> {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeout), redirect: "error" });
  const body = (await response.json()) as Verdict & { error?: string };
  return response.ok && body.verdict ? body : goOn(`The collector answered HTTP ${response.status}: ${body.error}`);
}
