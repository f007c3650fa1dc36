import { NEVER_SAMPLE, probabilityOf, thresholdOf } from "agentcol";
import type { Config } from "./config.js";

/** What an item says of earlier sampling. The sampler changes it to what a kept item must say. */
export interface Sampling {
  threshold: bigint | undefined;
  randomness: bigint | undefined;
}

export interface Candidate {
  /** Absent if what the item says is malformed. */
  readonly sampling: Sampling | undefined;
  readonly traceId: string;
  /** What `hash_seed` mode hashes. It is empty if there is nothing. */
  hashed(): Uint8Array;
  /** A threshold that the item asks for itself. */
  readonly priority: bigint | undefined;
}

/** `untouched` keeps an item whose sampling fields must stay as they came. */
export type Outcome = "dropped" | "kept" | "untouched";

const BUCKETS = 0x4000;
const MOST_RANDOMNESS = NEVER_SAMPLE - 1n;

/** The Collector's decisions, to the bit, so that the two can sample side by side. */
export class Sampler {
  private readonly probability: number;
  private readonly threshold: bigint;
  private readonly seeded: number;

  constructor(private readonly config: Config) {
    // The Collector holds the percentage in 32 bits.
    const percentage = Math.fround(Math.min(100, config.sampling_percentage));
    const buckets = Math.floor(Math.fround(percentage * Math.fround(BUCKETS / 100)));
    this.probability = percentage / 100;
    this.threshold =
      config.mode === "hash_seed"
        ? BigInt(BUCKETS - buckets) << 42n
        : thresholdOf(this.probability, config.sampling_precision);
    this.seeded = fnv32(0x811c9dc5, new Uint8Array(Uint32Array.of(config.hash_seed).buffer));
  }

  sample(candidate: Candidate): Outcome {
    const { sampling, priority } = candidate;
    const never = this.threshold === NEVER_SAMPLE;
    const hashing = this.config.mode === "hash_seed" && !never;
    const randomness = never ? MOST_RANDOMNESS : this.randomnessOf(candidate);
    // Hashing replaces the randomness, so it cannot follow another sampler.
    const writable = hashing && (sampling?.threshold ?? sampling?.randomness) !== undefined ? undefined : sampling;

    let threshold = this.config.fail_closed ? NEVER_SAMPLE : 0n;
    if (writable && randomness !== undefined) {
      if (hashing) writable.randomness = randomness;
      if ((writable.threshold ?? 0n) <= randomness) threshold = this.thresholdAfter(writable.threshold ?? 0n);
      else writable.threshold = undefined;
    }
    threshold = priority ?? threshold;
    if (threshold > (randomness ?? MOST_RANDOMNESS)) return "dropped";
    if (!writable) return "untouched";
    if (threshold >= (writable.threshold ?? 0n)) writable.threshold = threshold;
    return "kept";
  }

  private randomnessOf({ sampling, traceId, hashed }: Candidate): bigint | undefined {
    if (this.config.mode !== "hash_seed") {
      if (!sampling) return undefined;
      return sampling.randomness ?? (traceId === "" ? undefined : BigInt(`0x${traceId.slice(-14)}`));
    }
    const bytes = hashed();
    if (bytes.length === 0) return undefined;
    // The bucket, reversed, leads; the bits after it only make the value look random.
    const hash = fnv32(this.seeded, bytes);
    const bucket = hash & (BUCKETS - 1);
    const rest = hash >>> 18;
    return (BigInt(BUCKETS - 1 - bucket) << 42n) | BigInt((rest ^ (rest << 10)) * BUCKETS + bucket);
  }

  private thresholdAfter(incoming: bigint): bigint {
    const { mode, sampling_precision } = this.config;
    if (mode === "proportional" && incoming > 0n) {
      return thresholdOf(probabilityOf(incoming) * this.probability, sampling_precision);
    }
    return incoming > this.threshold ? incoming : this.threshold;
  }
}

/** FNV-1a, continued from `hash`. */
function fnv32(hash: number, bytes: Uint8Array): number {
  return bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), hash) >>> 0;
}
