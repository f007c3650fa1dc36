import { isModelCall } from "agentcol";
import type { Activity } from "../reading/activity.js";
import { digest } from "../reading/digest.js";
import { RecentSet } from "./sets.js";
import { Timeline } from "./timeline.js";

/** How far back in one trace a resent span is recognised. */
const REMEMBERED_SPANS = 16_384;

/** What is known about one live trace. It holds digests and numbers, and stays bounded. */
export class Trace {
  readonly timeline = new Timeline();
  /** Each rule's own state, by the rule's position. */
  readonly states: unknown[];
  session: string | undefined;
  /** The root's agent, or until the root comes the first that a step names. */
  agent: string | undefined;
  hasRoot = false;
  /** By the collector's clock. */
  lastSeen = 0;
  /** By the spans' own times. */
  start = Number.POSITIVE_INFINITY;
  end = 0;
  modelCalls = 0;
  toolCalls = 0;
  tokens = 0;
  cost = 0;
  /** The spans that have been added. */
  readonly counted = new RecentSet(REMEMBERED_SPANS);

  constructor(
    readonly id: string,
    readonly service: string,
    rules: number,
  ) {
    this.states = new Array(rules);
  }

  /** Model calls, or tool calls where only those are traced. */
  get iterations(): number {
    return this.modelCalls || this.toolCalls;
  }

  get duration(): number {
    return Math.max(0, this.end - this.start);
  }

  /** Returns false, and changes nothing, for a span that it has seen. */
  add(activity: Activity): boolean {
    const { step, span } = activity;
    if (span && !this.counted.add(activity.key)) return false;
    this.session ??= step.session;
    if (this.agent === undefined || span?.isRoot) this.agent = step.agent ?? this.agent;
    this.timeline.add(activity);
    if (!span) return true;
    this.cover(activity.start, activity.end);
    // A provider's SDK and an instrumentation library may each make a span for one call.
    const responseId = step.kind === "llm" ? step.responseId : undefined;
    if (responseId && !this.counted.add(digest(responseId, tokensOf(activity)))) return true;
    if (step.kind === "llm") this.modelCalls++;
    if (step.kind === "tool") this.toolCalls++;
    this.tokens += tokensOf(activity);
    this.cost += costOf(activity);
    return true;
  }

  cover(start: number, end: number): void {
    if (start === 0) return;
    this.start = Math.min(this.start, start);
    this.end = Math.max(this.end, end);
  }
}

const amount = (value = 0) => (Number.isFinite(value) && value > 0 ? value : 0);

export function tokensOf({ step }: Activity): number {
  return isModelCall(step) ? amount(step.usage?.input) + amount(step.usage?.output) : 0;
}

export function costOf({ step }: Activity): number {
  return isModelCall(step) ? amount(step.cost) : 0;
}
