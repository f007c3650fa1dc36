import type { Blocks } from "./config.js";
import { NO, type Voter } from "./vote.js";

const WORD = 2 ** 32;

/** FNV-1a of 64 bits, in two halves: bigints would allocate at every byte. */
class Fnv64 {
  constructor(
    public high = 0xcbf29ce4,
    public low = 0x84222325,
  ) {}

  /** The prime is 2^40 + 0x1b3. */
  add(bytes: Uint8Array): this {
    let { high, low } = this;
    for (const byte of bytes) {
      const mixed = (low ^ byte) >>> 0;
      const product = mixed * 0x1b3;
      high = (Math.imul(high, 0x1b3) + (mixed << 8) + Math.floor(product / WORD)) >>> 0;
      low = product >>> 0;
    }
    return Object.assign(this, { high, low });
  }
}

/** The Collector's hash, so that every replica of either program picks the same traces. */
export function probabilistic({ hash_salt, sampling_percentage }: Blocks["probabilistic"]): Voter {
  const probability = Math.min(1, sampling_percentage / 100);
  const salted = new Fnv64().add(Buffer.from(hash_salt || "default-hash-seed"));
  const id = Buffer.alloc(16);
  return (trace) => {
    id.fill(0).write(trace.id, "hex");
    const { high, low } = new Fnv64(salted.high, salted.low).add(id);
    return high * WORD + low <= probability * WORD * WORD ? probability : NO;
  };
}
