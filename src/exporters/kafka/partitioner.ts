import { murmur2 } from "../../component/kafka/index.js";
import type { Config } from "./config.js";

export type Partitioner = (key: Buffer | undefined, partitions: number) => number;

const HASHERS = {
  // The hash is signed, and the sign is dropped after the division, as Sarama did.
  sarama_compat: (key: Buffer, partitions: number) => Math.abs(fnv1a(key) % partitions),
  murmur2: (key: Buffer, partitions: number) => (murmur2(key) & 0x7fffffff) % partitions,
};

export function partitionerOf({ sticky_key, round_robin }: Config["record_partitioner"]): Partitioner {
  const hasher = HASHERS[sticky_key.hasher];
  let turn = 0;
  return (key, partitions) => (key && !round_robin ? hasher(key, partitions) : turn++ % partitions);
}

function fnv1a(key: Buffer): number {
  let hash = 0x811c9dc5 | 0;
  for (const byte of key) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash;
}
