import type { Summary } from "../summary.js";

/**
 * A policy's answer: `NO`, `YES`, or for a trace that chance picked, the probability that it had.
 * It is `OPEN` while later spans could change it, and `FAILED` if a condition could not be evaluated.
 */
export type Vote = number | typeof OPEN | typeof FAILED;

export const NO = 0;
export const YES = 1;
export const OPEN = "open";
export const FAILED = "failed";

/**
 * Before the trace is `complete`, the summary may cover any part of it, so an answer other than
 * `OPEN` must hold for every trace with that part. A complete trace is asked about once, and only
 * then may a policy spend its rate.
 */
export type Voter = (trace: Summary, complete: boolean) => Vote;

export function isYes(vote: Vote): vote is number {
  return typeof vote === "number" && vote > NO;
}

/** For a fact that no later span can undo. */
export function onceTrue(holds: (trace: Summary) => boolean): Voter {
  return (trace, complete) => {
    if (holds(trace)) return YES;
    return complete ? NO : OPEN;
  };
}

/** For a question that only a complete trace can answer. */
export function atTheEnd(vote: (trace: Summary) => Vote): Voter {
  return (trace, complete) => (complete ? vote(trace) : OPEN);
}

/** For a measure that only grows. A `most` of 0 sets no limit. */
export function within(measure: (trace: Summary) => number, least: number, most = 0): Voter {
  const reached = onceTrue((trace) => measure(trace) >= least);
  return most === 0 ? reached : all([not(onceTrue((trace) => measure(trace) > most)), reached]);
}

export function not(voter: Voter): Voter {
  return (trace, complete) => {
    const vote = voter(trace, complete);
    if (typeof vote !== "number") return vote;
    return vote === NO ? YES : NO;
  };
}

/** Asks in order and stops at the first refusal, so that a rate is spent only on what came through. */
export function all(voters: readonly Voter[]): Voter {
  return (trace, complete) => {
    let probability = YES;
    let open = false;
    for (const voter of voters) {
      const vote = voter(trace, complete);
      if (vote === OPEN) open = true;
      else if (isYes(vote)) probability = Math.min(probability, vote);
      else return vote;
    }
    return open ? OPEN : probability;
  };
}
