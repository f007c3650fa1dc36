/**
 * The requests that concern partitions, in versions that Kafka 2.1 to 4 all take. Each partition has
 * its own error here, so that one that fails does not hold up the others, and records stay bytes.
 */
import { errorFromCode, WireEncoder } from "./kafkajs.js";
import type { ByTopic, Decoder, Node, RawRequest } from "./kafkajs-types.js";

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

export function keyOf({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`;
}

export function groupBy<T, K>(values: Iterable<T>, key: (value: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const value of values) {
    const name = key(value);
    if (!groups.get(name)?.push(value)) groups.set(name, [value]);
  }
  return groups;
}

/** Nests a list of partitions under their topics, as the protocol does. */
export function byTopic<P extends TopicPartition, T>(partitions: Iterable<P>, entry: (partition: P) => T): ByTopic<T> {
  return [...groupBy(partitions, ({ topic }) => topic)].map(([topic, own]) => ({ topic, partitions: own.map(entry) }));
}

export function readByTopic<T>(decoder: Decoder, read: () => T): (TopicPartition & T)[] {
  const topics = decoder.readArray(() => {
    const topic = decoder.readString() ?? "";
    return decoder.readArray(() => ({ topic, partition: decoder.readInt32(), ...read() }));
  });
  return topics.flat();
}

function readError(decoder: Decoder): Error | undefined {
  const code = decoder.readInt16();
  return code === 0 ? undefined : errorFromCode(code);
}

export interface TopicMetadata {
  readonly name: string;
  readonly error: Error | undefined;
  readonly internal: boolean;
  /** By partition; nothing where a partition has no leader now. */
  readonly leaders: readonly (Node | undefined)[];
}

/** Asks about `topics`, or about all. */
export function metadataRequest(
  topics: readonly string[] | undefined,
  create: boolean,
): RawRequest<{ nodes: Node[]; topics: TopicMetadata[] }> {
  const body = topics ? new WireEncoder().writeArray(topics) : new WireEncoder().writeInt32(-1);
  return {
    apiKey: 3,
    apiVersion: 4,
    body: [body.writeInt8(Number(create)).buffer],
    decode(decoder) {
      const readIds = () => decoder.readArray(() => decoder.readInt32());
      decoder.readInt32(); // The throttle time.
      const nodes = decoder.readArray(() => ({
        nodeId: decoder.readInt32(),
        host: decoder.readString() ?? "",
        port: decoder.readInt32(),
        rack: decoder.readString(),
      }));
      const [_cluster, _controller] = [decoder.readString(), decoder.readInt32()];
      const readTopic = (): TopicMetadata => {
        const [error, name, internal] = [readError(decoder), decoder.readString() ?? "", decoder.readBoolean()];
        const leaders: (Node | undefined)[] = [];
        decoder.readArray(() => {
          const [_error, partition, leader] = [decoder.readInt16(), decoder.readInt32(), decoder.readInt32()];
          const [_replicas, _inSync] = [readIds(), readIds()];
          leaders[partition] = nodes.find(({ nodeId }) => nodeId === leader);
        });
        return { name, error, internal, leaders };
      };
      return { nodes, topics: decoder.readArray(readTopic) };
    },
  };
}

/** Takes at most one record batch for each partition. */
export function produceRequest(
  batches: readonly (TopicPartition & { readonly bytes: Buffer })[],
  { acks, timeout }: { acks: number; timeout: number },
): RawRequest<(TopicPartition & { error: Error | undefined })[]> {
  const topics = byTopic(batches, ({ partition, bytes }) => [
    new WireEncoder().writeInt32(partition).writeInt32(bytes.length).buffer,
    bytes,
  ]);
  const parts = topics.flatMap(({ topic, partitions }) => [
    new WireEncoder().writeString(topic).writeInt32(partitions.length).buffer,
    ...partitions.flat(),
  ]);
  const head = new WireEncoder().writeString(null).writeInt16(acks).writeInt32(timeout).writeInt32(topics.length);
  return {
    apiKey: 0,
    apiVersion: 7,
    body: [head.buffer, ...parts],
    answered: acks !== 0,
    decode(decoder, throttle) {
      const partitions = readByTopic(decoder, () => ({
        error: readError(decoder),
        baseOffset: decoder.readInt64(),
        appendTime: decoder.readInt64(),
        logStart: decoder.readInt64(),
      }));
      throttle(decoder.readInt32());
      return partitions;
    },
  };
}

export interface FetchLimits {
  readonly wait: number;
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly maxPartitionBytes: number;
}

export interface Fetched extends TopicPartition {
  readonly error: Error | undefined;
  readonly highWatermark: number;
  /** Record batches, of which the last may be cut short. An answer's partitions share one allocation. */
  readonly bytes: Buffer;
}

const NONE = -1;

export function fetchRequest(
  positions: readonly (TopicPartition & { readonly position: number })[],
  limits: FetchLimits,
): RawRequest<Fetched[]> {
  const topics = byTopic(positions, ({ partition, position }) =>
    new WireEncoder()
      .writeInt32(partition)
      .writeInt32(NONE) // The leader's epoch.
      .writeInt64(position)
      .writeInt64(NONE) // The log's start, which only followers give.
      .writeInt32(limits.maxPartitionBytes),
  );
  const body = new WireEncoder()
    .writeInt32(NONE) // We are no replica.
    .writeInt32(limits.wait)
    .writeInt32(limits.minBytes)
    .writeInt32(limits.maxBytes)
    .writeInt8(0) // Read uncommitted, as the Collector does.
    .writeInt32(0) // No fetch session: neither an id
    .writeInt32(NONE) // nor an epoch.
    .writeArray(topics.map(({ topic, partitions }) => new WireEncoder().writeString(topic).writeArray(partitions)))
    .writeArray([]);
  return {
    apiKey: 1,
    apiVersion: 10,
    body: [body.buffer],
    decode(decoder, throttle) {
      throttle(decoder.readInt32());
      const [error, _session] = [readError(decoder), decoder.readInt32()];
      if (error) throw error;
      return readByTopic(decoder, () => ({
        error: readError(decoder),
        highWatermark: Number(decoder.readInt64()),
        lastStable: decoder.readInt64(),
        logStart: decoder.readInt64(),
        aborted: decoder.readArray(() => [decoder.readInt64(), decoder.readInt64()]),
        bytes: decoder.readBytes() ?? Buffer.alloc(0),
      }));
    },
  };
}
