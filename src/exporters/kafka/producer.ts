import { addAbortListener } from "node:events";
import { LRUCache } from "lru-cache";
import type { ExportError } from "../../component/index.js";
import {
  BATCH_HEADER_BYTES,
  encodeBatch,
  errorName,
  freeAllocation,
  groupBy,
  type KafkaCluster,
  keyOf,
  type Node,
  produceRequest,
  sizeOf,
  TOPIC_NAME,
  type TopicPartition,
} from "../../component/kafka/index.js";
import type { Config } from "./config.js";
import { type Partitioner, partitionerOf } from "./partitioner.js";
import type { OutgoingRecord } from "./records.js";

export interface Failure {
  readonly records: readonly OutgoingRecord[];
  readonly remedy: ExportError["remedy"];
  readonly error: unknown;
}

/** The records of one record batch. */
interface Parcel extends TopicPartition {
  readonly records: readonly OutgoingRecord[];
}

const REMEDIES: Readonly<Record<string, Failure["remedy"]>> = {
  MESSAGE_TOO_LARGE: "too_large",
  RECORD_LIST_TOO_LARGE: "too_large",
  INVALID_RECORD: "bad_data",
  INVALID_TOPIC_EXCEPTION: "permanent",
};

const METADATA_LIFETIME = 5000;
const MAX_TOPICS = 10_000;
/** How long a leader may wait for its replicas. */
const REPLICATION_TIMEOUT = 20_000;

/** Writes records to their partitions' leaders, once. Retries are the queue's job. */
export class Producer {
  private readonly leaders = new LRUCache<string, Promise<readonly (Node | undefined)[]>>({
    max: MAX_TOPICS,
    ttl: METADATA_LIFETIME,
  });
  private readonly partitioner: Partitioner;

  constructor(
    private readonly cluster: KafkaCluster,
    private readonly config: Config,
  ) {
    this.partitioner = partitionerOf(config.record_partitioner);
  }

  /** Returns what was not written. A partition that fails holds up no other. */
  async write(records: readonly OutgoingRecord[], abort: AbortSignal): Promise<Failure[]> {
    const topics = groupBy(records, ({ topic }) => topic);
    const failures = await Promise.all([...topics].map(([topic, own]) => this.writeTopic(topic, own, abort)));
    return failures.flat();
  }

  private async writeTopic(topic: string, records: OutgoingRecord[], abort: AbortSignal): Promise<Failure[]> {
    if (!TOPIC_NAME.test(topic))
      return [{ records, remedy: "permanent", error: new Error("the data names a topic that Kafka does not allow") }];
    let leaders: readonly (Node | undefined)[];
    try {
      leaders = await unlessAborted(this.leadersOf(topic), abort);
    } catch (error) {
      return [this.failure(topic, records, error)];
    }
    const parcels = [...groupBy(records, ({ key }) => this.partitioner(key, leaders.length))].flatMap(
      ([partition, own]) => this.pack(own).map((packed, round) => ({ topic, partition, records: packed, round })),
    );
    // A request takes one batch for each partition, so a partition's further ones follow in later rounds.
    const writes = [...groupBy(parcels, ({ partition }) => leaders[partition])].map(async ([leader, own]) => {
      const failures: Failure[] = [];
      for (const round of groupBy(own, ({ round }) => round).values())
        failures.push(...(await this.writeRound(leader, round, abort)));
      return failures;
    });
    return (await Promise.all(writes)).flat();
  }

  private leadersOf(topic: string): Promise<readonly (Node | undefined)[]> {
    const known = this.leaders.get(topic);
    if (known) return known;
    const asked = this.cluster.describe([topic], this.config.producer.allow_auto_topic_creation).then(([found]) => {
      if (found?.leaders.length) return found.leaders;
      throw found?.error ?? new Error("it has no partitions");
    });
    this.leaders.set(topic, asked);
    return asked;
  }

  /** Sizes count before compression, so that what a consumer inflates is within the limit too. */
  private pack(records: readonly OutgoingRecord[]): OutgoingRecord[][] {
    const batches: OutgoingRecord[][] = [];
    let room = 0;
    for (const record of records) {
      const size = sizeOf(record);
      if (size > room) {
        batches.push([]);
        room = this.config.producer.max_message_bytes - BATCH_HEADER_BYTES;
      }
      batches.at(-1)?.push(record);
      room -= size;
    }
    return batches;
  }

  private async writeRound(leader: Node | undefined, parcels: Parcel[], abort: AbortSignal): Promise<Failure[]> {
    const { compression, max_message_bytes: limit, required_acks: acks } = this.config.producer;
    const encoded = await Promise.all(
      parcels.map(async (parcel) => ({ ...parcel, bytes: await encodeBatch(parcel.records, compression) })),
    );
    const failures: Failure[] = encoded
      .filter(({ bytes }) => bytes.length > limit)
      .map(({ records }) => ({ records, remedy: "too_large", error: new Error("one item is over max_message_bytes") }));
    const fitting = encoded.filter(({ bytes }) => bytes.length <= limit);
    if (fitting.length === 0) return failures;
    let errorOf: (parcel: Parcel) => unknown;
    try {
      if (!leader) throw new Error("a partition has no leader");
      abort.throwIfAborted();
      const request = produceRequest(fitting, { acks: acks === "all" ? -1 : acks, timeout: REPLICATION_TIMEOUT });
      const answer = await unlessAborted(this.cluster.link(leader, "produce").send(request), abort);
      // Only an answer shows that the socket is done with them.
      if (answer) for (const { bytes } of fitting) freeAllocation(bytes);
      const errors = new Map(answer?.map((partition) => [keyOf(partition), partition.error]));
      errorOf = (parcel) => errors.get(keyOf(parcel));
    } catch (error) {
      errorOf = () => error;
    }
    const refused = fitting
      .filter(errorOf)
      .map((parcel) => this.failure(parcel.topic, parcel.records, errorOf(parcel)));
    return [...failures, ...refused];
  }

  private failure(topic: string, records: readonly OutgoingRecord[], cause: unknown): Failure {
    this.leaders.delete(topic);
    return {
      records,
      remedy: REMEDIES[errorName(cause) ?? ""] ?? "retry",
      error: new Error(`topic ${topic}`, { cause }),
    };
  }
}

function unlessAborted<T>(work: Promise<T>, abort: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(abort, () => reject(abort.reason));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
