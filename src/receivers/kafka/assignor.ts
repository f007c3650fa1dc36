/** Kafka's consumer protocol, with the cooperative strategy that Collectors use, so that both can be in one group. */
import {
  byTopic,
  groupBy,
  keyOf,
  readByTopic,
  type TopicPartition,
  WireDecoder,
  WireEncoder,
} from "../../component/kafka/index.js";

export const STRATEGY = "cooperative-sticky";

export interface Claim {
  readonly topics: readonly string[];
  /** What the member is reading, and the generation in which it was last told so. */
  readonly owned: readonly TopicPartition[];
  readonly generation: number;
}

/**
 * Shares partitions out evenly, and moves as few as it can. Partitions with one number stay together
 * across topics, since a trace's spans and log records have the same. One that must move is given
 * to nobody in this round: its owner commits and joins again, and the next round hands it over.
 */
export function assign(
  claims: ReadonlyMap<string, Claim>,
  partitions: readonly TopicPartition[],
): Map<string, TopicPartition[]> {
  const oldestFirst = [...claims].sort(([, a], [, b]) => a.generation - b.generation);
  const owners = new Map(oldestFirst.flatMap(([member, { owned }]) => owned.map((own) => [keyOf(own), member])));
  const readersOf = ({ topic }: TopicPartition) =>
    [...claims].filter(([, { topics }]) => topics.includes(topic)).map(([member]) => member);
  const shares = new Map([...claims.keys()].map((member) => [member, [] as TopicPartition[]]));
  for (const alike of groupBy(partitions, (partition) => readersOf(partition).join()).values()) {
    const readers = readersOf(alike[0] as TopicPartition).sort();
    if (readers.length === 0) continue;
    const bundles = [...groupBy(alike, ({ partition }) => partition).values()];
    const ownerOf = (bundle: TopicPartition[]) => bundle.map((own) => owners.get(keyOf(own))).find(Boolean);
    for (const [member, own] of balance(readers, bundles, ownerOf)) {
      const free = own.flat().filter((partition) => (owners.get(keyOf(partition)) ?? member) === member);
      shares.get(member)?.push(...free);
    }
  }
  return shares;
}

function balance<T>(members: string[], bundles: T[], ownerOf: (bundle: T) => string | undefined): Map<string, T[]> {
  const held = groupBy(bundles, ownerOf);
  const richestFirst = members.map((member) => [member, held.get(member) ?? []] as const);
  richestFirst.sort(([, a], [, b]) => b.length - a.length);
  const quota = (rank: number) => Math.ceil((bundles.length - rank) / members.length);
  const kept = richestFirst.map(([member, own], rank) => [member, own.slice(0, quota(rank))] as const);
  const placed = new Set(kept.flatMap(([, own]) => own));
  const rest = bundles.filter((bundle) => !placed.has(bundle));
  return new Map(kept.map(([member, own], rank) => [member, [...own, ...rest.splice(0, quota(rank) - own.length)]]));
}

function listOf(partitions: readonly TopicPartition[]) {
  return byTopic(partitions, ({ partition }) => partition).map((entry) =>
    new WireEncoder().writeString(entry.topic).writeArray(entry.partitions),
  );
}

export function encodeClaim({ topics, owned, generation }: Claim): Buffer {
  return new WireEncoder()
    .writeInt16(2)
    .writeArray(topics)
    .writeBytes(null)
    .writeArray(listOf(owned))
    .writeInt32(generation).buffer;
}

export function decodeClaim(bytes: Buffer): Claim {
  const decoder = new WireDecoder(bytes);
  const version = decoder.readInt16();
  const topics = decoder.readArray(() => decoder.readString() ?? "");
  decoder.readBytes(); // The strategy's own data.
  const owned = version >= 1 ? readByTopic(decoder, () => ({})) : [];
  return { topics, owned, generation: version >= 2 ? decoder.readInt32() : -1 };
}

export function encodeShare(partitions: readonly TopicPartition[]): Buffer {
  return new WireEncoder().writeInt16(0).writeArray(listOf(partitions)).writeBytes(null).buffer;
}

export function decodeShare(bytes: Buffer): TopicPartition[] {
  return bytes.length === 0 ? [] : readByTopic(new WireDecoder(bytes.subarray(2)), () => ({}));
}
