import { createHash } from "node:crypto";

/** Numbers that follow from a seed. Each user takes a stream of its own, so that timing does not change them. */
export function randomStream(seed, name) {
  let drawn = 0;
  const next = () => createHash("sha256").update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return { below, chance: (probability) => next() < probability, pick: (choices) => choices[below(choices.length)] };
}
