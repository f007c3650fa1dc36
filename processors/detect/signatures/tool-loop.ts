import { duration, z } from "agentcol";
import { UNKNOWN } from "../reading/digest.js";
import { toolLabel } from "../reading/secrets.js";
import { Trait } from "../reading/traits.js";
import { atLeast, type Judgement, type Rule, ruleOptions } from "../rule.js";
import { type Action, Call } from "../state/timeline.js";

export const toolLoopOptions = ruleOptions(
  { severity: "error", verdict: "stop" },
  "Tool calls that make no progress.",
  {
    repeats: atLeast(2, 3).describe("Calls in a row that each repeat an earlier one, the last for this many times."),
    same_error: atLeast(2, 5).describe("Times that a tool gives one error, within twice as many calls."),
    same_call: atLeast(2, 8).describe("Times that one call and result recur, within 2.5 times as many calls."),
    reworded: atLeast(2, 5).describe("Differently worded calls in a row that get the same result."),
    poll_interval: duration.prefault("5s").describe("A repeat after this much idle time is polling, not a loop."),
    ignore_tools: z.array(z.string()).default([]).describe("Tools that may repeat freely."),
  },
);
type Options = z.output<typeof toolLoopOptions>;

/** A reply that says "not yet" makes a much shorter pause count as pacing. */
const PENDING_PAUSE_SHARE = 0.2;
const MAX_SPAN_IDS = 20;

export function toolLoop(options: Options): Rule<never> {
  return {
    ...options,
    name: "tool_loop",
    waitsFor: "settling",
    advice: "Read the repeated result: the agent cannot act on it. Check the tool, and cap the agent's retries.",
    judge: (_, { timeline }) => (timeline.size > 1 ? findLoop(timeline.actions, options) : undefined),
  };
}

function findLoop(actions: readonly Action[], options: Options): Judgement | undefined {
  let turn = new Turn(options);
  // Where model calls are not traced, the time that they take looks idle.
  const pause = options.poll_interval * (actions.some((action) => !(action instanceof Call)) ? 1 : 2);
  let previous: Action | undefined;
  let busyUntil = Number.POSITIVE_INFINITY;
  for (const action of actions) {
    turn.notePause((action.start - busyUntil) / pause);
    busyUntil = previous ? Math.max(busyUntil, action.end) : action.end;
    if (!(action instanceof Call)) {
      // Some agents hand a tool's result to the model as a user's message, which opens no turn.
      if (action.is(Trait.PROMPTED) && !(previous instanceof Call)) turn = new Turn(options);
    } else if (action.is(Trait.WAITS) && !action.is(Trait.FAILED)) turn.notePause(1);
    else if (!options.ignore_tools.includes(action.tool) && !wraps(previous, action) && !wraps(action, previous)) {
      const loop = turn.add(action);
      if (loop) return loop;
    }
    previous = action;
  }
  return undefined;
}

/** Two libraries may each make a span for one call. */
const wraps = (outer: Action | undefined, inner: Action | undefined) =>
  outer instanceof Call && inner instanceof Call && inner.parent === outer.key;

const sameResult = (a: Call, b: Call) => a.result === b.result && a.tool === b.tool && a.result !== UNKNOWN;
const sameCall = (a: Call, b: Call) => sameResult(a, b) && a.arguments === b.arguments && a.arguments !== UNKNOWN;

/** The calls since the user last spoke. */
class Turn {
  private readonly calls: Call[] = [];
  /** Calls in a row that repeated an earlier one. */
  private streak = 0;
  /** Positions in `calls`: just after the newest change that had not been made before, and after pauses. */
  private changedAt = 0;
  private pausedAt = 0;
  private hesitatedAt = 0;

  constructor(private readonly options: Options) {}

  /** @param length As a share of the polling interval. */
  notePause(length: number): void {
    if (length >= 1) this.pausedAt = this.calls.length;
    if (length >= PENDING_PAUSE_SHARE) this.hesitatedAt = this.calls.length;
  }

  add(call: Call): Judgement | undefined {
    const { calls, options } = this;
    let times = 1;
    let lastAt = -1;
    let resultIsOld = false;
    for (let at = Math.max(0, calls.length - 128); at < calls.length; at++) {
      const other = calls[at] as Call;
      if (!sameResult(other, call)) continue;
      resultIsOld = true;
      if (!sameCall(other, call)) continue;
      times++;
      lastAt = at;
    }
    const pausedAt = call.is(Trait.PENDING) ? this.hesitatedAt : this.pausedAt;
    if (lastAt >= 0 && lastAt < pausedAt && !call.is(Trait.FAILED)) return undefined;

    calls.push(call);
    this.streak = times > 1 ? this.streak + 1 : 0;
    if (times === 1 && call.is(Trait.CHANGES) && !call.is(Trait.FAILED)) this.changedAt = calls.length;
    if (!resultIsOld) return undefined;

    if (this.streak >= options.repeats && times >= options.repeats) {
      const period = calls.length - 1 - lastAt;
      const repeating = calls.slice(-this.streak);
      const steps = calls.filter((other) => repeating.some((repeat) => sameCall(repeat, other)));
      return period > 1
        ? loop(steps, "cycle", "in a cycle of calls that bring nothing new", times)
        : loop(steps, "repeat", "with the same arguments and result", times);
    }
    const errors = call.is(Trait.FAILED) ? this.like(call, sameResult, options.same_error * 2) : [];
    if (errors.length >= options.same_error) return loop(errors, "same_error", "and got the same error");
    const recurrences = times > 1 ? this.like(call, sameCall, options.same_call * 2.5) : [];
    if (recurrences.length >= options.same_call)
      return loop(recurrences, "repeat", "with the same arguments and result");
    const rewordings = mayBeReworded(call) ? this.like(call, sameKnownResult, options.reworded) : [];
    if (rewordings.length >= options.reworded)
      return loop(rewordings, "reworded", "with different arguments and the same result");
    return undefined;
  }

  /** The calls like this one among the last `window`. A fresh change makes a check worth running again. */
  private like(call: Call, alike: (a: Call, b: Call) => boolean, window: number): Call[] {
    const from = Math.max(this.changedAt, this.calls.length - Math.floor(window));
    return this.calls.slice(from).filter((other) => alike(other, call));
  }
}

const sameKnownResult = (a: Call, b: Call) => sameResult(a, b) && a.isKnown;

/** One acknowledgement for many items is a batch. One search result for many queries is a dead end. */
const mayBeReworded = (call: Call) => call.is(Trait.SEARCHES) && !call.is(Trait.PENDING);

/** @param steps The looping calls, of which the last completed the evidence. */
function loop(steps: readonly Call[], pattern: string, how: string, repeats = steps.length): Judgement {
  const call = steps.at(-1) as Call;
  const tool = toolLabel(call.tool);
  const spanIds = new Set(steps.slice(-MAX_SPAN_IDS).flatMap(({ spanId }) => spanId || []));
  return {
    at: call.start,
    summary: `The agent called ${tool} ${repeats} times ${how}.`,
    evidence: { tool, repeats, pattern, span_ids: [...spanIds] },
  };
}
