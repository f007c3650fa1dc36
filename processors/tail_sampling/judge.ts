import { createHash } from "node:crypto";
import type { Context } from "agentcol";
import type { SamplerConfig } from "./config.js";
import { type Decision, decisionOf, isFinal, NOT_SAMPLED } from "./decision.js";
import { isYes, OPEN, type Voter, YES } from "./policies/vote.js";
import { createVoter } from "./policies/voters.js";
import { SpanReader } from "./reader.js";
import type { Summary } from "./summary.js";

interface Policy {
  readonly name: string;
  readonly vote: Voter;
}

/** Turns the policies' votes into decisions. */
export class Judge {
  readonly reader = new SpanReader();
  /** Evidence that was read under another fingerprint means something else. */
  readonly fingerprint: string;
  private readonly keepers: Policy[] = [];
  private readonly vetoes: Policy[] = [];

  constructor(
    private readonly config: SamplerConfig,
    context: Context,
  ) {
    for (const policy of config.policies) {
      const vote = createVoter(policy, this.reader, context);
      (policy.type === "drop" ? this.vetoes : this.keepers).push({ name: policy.name, vote });
    }
    const limitsSize = config.maximum_trace_size_bytes > 0;
    if (limitsSize) this.reader.measure("size");
    const settings = JSON.stringify([config.policies, limitsSize]);
    this.fingerprint = createHash("sha256").update(settings).digest("base64url").slice(0, 6);
  }

  /** The decision on a trace that is taken to be complete. Ask once: it spends the policies' rates. */
  conclude(trace: Summary): Decision {
    return this.veto(trace, true) ?? this.keep(trace, true) ?? NOT_SAMPLED;
  }

  /**
   * The decision that some spans make certain, whatever else the trace holds. After an `earlier`
   * one, they can only get a dropped trace kept in part, or show that a keep did not rest on chance.
   */
  anticipate(part: Summary, earlier: Decision | undefined): Decision | undefined {
    if (!earlier) return this.veto(part, false) ?? this.unopposed(part);
    if (isFinal(earlier)) return earlier;
    const keep = this.keep(part, false);
    if (!keep || this.veto(part, false)) return earlier;
    if (earlier.outcome === "not_sampled") return decisionOf("sampled", keep.policy, keep.probability, true);
    return keep.probability === 1 ? decisionOf("sampled", keep.policy, 1, earlier.partial) : earlier;
  }

  /** The keep with the highest probability, leaving vetoes aside. */
  keep(trace: Summary, complete: boolean): Decision | undefined {
    let best: Policy | undefined;
    let probability = 0;
    for (const policy of this.keepers) {
      const vote = policy.vote(trace, complete);
      if (!isYes(vote) || vote <= probability) continue;
      best = policy;
      probability = vote;
      if (this.config.sample_on_first_match || (vote === YES && !complete)) break;
    }
    return best && decisionOf("sampled", best.name, probability);
  }

  /** Whether a `drop` policy matches, or later spans could make one match. */
  mayVeto(part: Summary): boolean {
    return this.vetoes.some((policy) => {
      const vote = policy.vote(part, false);
      return vote === OPEN || isYes(vote);
    });
  }

  private veto(trace: Summary, complete: boolean): Decision | undefined {
    const policy = this.vetoes.find(({ vote }) => isYes(vote(trace, complete)));
    return policy && decisionOf("vetoed", policy.name);
  }

  private unopposed(part: Summary): Decision | undefined {
    const keep = this.keep(part, false);
    if (keep) return this.mayVeto(part) ? undefined : keep;
    return this.keepers.some(({ vote }) => vote(part, false) === OPEN) ? undefined : NOT_SAMPLED;
  }
}
