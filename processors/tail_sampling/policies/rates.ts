import type { Clock } from "agentcol";
import type { Summary } from "../summary.js";
import type { Blocks } from "./config.js";
import { atTheEnd, isYes, NO, OPEN, type Voter, YES } from "./vote.js";

/** A token bucket that starts full. A `burst` of 0 stands for twice the rate. */
export function rateLimit(price: (trace: Summary) => number, perSecond: number, burst: number, clock: Clock): Voter {
  const capacity = burst || 2 * perSecond;
  let tokens = capacity;
  let filled = clock.now();
  return atTheEnd((trace) => {
    const now = clock.now();
    tokens = Math.min(capacity, tokens + (Math.max(0, now - filled) * perSecond) / 1000);
    filled = now;
    if (price(trace) > tokens) return NO;
    tokens -= price(trace);
    return YES;
  });
}

/** Charges a trace to the first sub-policy that matches it, and keeps it if that one's share of this second allows. */
export function composite(block: Blocks["composite"], voters: readonly Voter[], clock: Clock): Voter {
  const { max_total_spans_per_second: total, composite_sub_policy, rate_allocation } = block;
  const shares = voters.map((voter, index) => {
    const percent = rate_allocation.findLast(({ policy }) => policy === composite_sub_policy[index]?.name)?.percent;
    const limit = Math.min(total, percent ? (percent / 100) * total : total / voters.length);
    return { voter, limit, second: 0, spent: 0 };
  });
  return (trace, complete) => {
    if (!complete) return OPEN;
    for (const share of shares) {
      const vote = share.voter(trace, true);
      if (vote === NO) continue;
      if (!isYes(vote)) return vote;
      const second = Math.floor(clock.now() / 1000);
      if (share.second !== second) Object.assign(share, { second, spent: 0 });
      if (share.spent + trace.spans > share.limit) return NO;
      share.spent += trace.spans;
      return vote;
    }
    return NO;
  };
}
