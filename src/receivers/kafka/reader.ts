import type { Logger } from "pino";
import {
  byTopic,
  errorName,
  fetchRequest,
  freeAllocation,
  groupBy,
  type KafkaCluster,
  keyOf,
  type Node,
  type TopicMetadata,
} from "../../component/kafka/index.js";
import type { Config } from "./config.js";
import { type Group, offsetsIn } from "./group.js";
import type { Partition } from "./partition.js";
import { Routine } from "./routine.js";

const TIMESTAMPS = { earliest: -2, latest: -1 };

/** Fetches the partitions that this replica owns, with one routine for each of their leaders. */
export class Reader {
  readonly partitions = new Map<string, Partition>();
  private readonly fetchers = new Map<number, Routine>();
  private stopped = false;

  /** `onStale` is called when a fetch shows that leaders or positions must be looked up again. */
  constructor(
    private readonly cluster: KafkaCluster,
    private readonly group: Group,
    private readonly config: Config,
    private readonly log: Logger,
    private readonly onStale: () => void,
  ) {}

  /** Follows leaders, finds where new partitions start, and measures lag, which fetches cannot while paused. */
  async update(topics: readonly TopicMetadata[]): Promise<void> {
    const partitions = [...this.partitions.values()];
    for (const own of partitions) own.leader = topics.find(({ name }) => name === own.topic)?.leaders[own.partition];
    const updates = [...groupBy(partitions, ({ leader }) => leader)].map(async ([leader, own]) => {
      if (!leader) throw new Error("a partition has no leader");
      try {
        await this.locate(leader, own);
      } finally {
        this.fetchFrom(leader.nodeId);
      }
    });
    for (const outcome of await Promise.allSettled(updates)) if (outcome.status === "rejected") throw outcome.reason;
  }

  stop(): void {
    this.stopped = true;
    for (const fetcher of this.fetchers.values()) fetcher.stop();
  }

  private async locate(leader: Node, partitions: readonly Partition[]): Promise<void> {
    const offsetsAt = async (place: keyof typeof TIMESTAMPS, wanted: readonly Partition[]) => {
      if (wanted.length === 0) return new Map<string, number>();
      const topics = byTopic(wanted, ({ partition }) => ({ partition, timestamp: TIMESTAMPS[place] }));
      const answer = await this.cluster
        .link(leader)
        .call((broker) => broker.listOffsets({ isolationLevel: 0, topics }));
      return new Map(offsetsIn(answer).map((found) => [keyOf(found), found.offset]));
    };
    const unplaced = partitions.filter(({ position }) => position === undefined);
    const [starts, ends] = [await offsetsAt("earliest", unplaced), await offsetsAt("latest", partitions)];
    for (const own of partitions) own.end = ends.get(keyOf(own)) ?? own.end;
    if (unplaced.length === 0) return;
    const committed = new Map((await this.group.committed(unplaced)).map((found) => [keyOf(found), found.offset]));
    for (const own of unplaced) {
      own.committed = committed.get(keyOf(own)) ?? -1;
      const start = starts.get(keyOf(own)) ?? 0;
      if (own.outOfRange) own.startAt(start);
      else if (own.committed >= 0) own.startAt(own.committed);
      else own.startAt(this.config.initial_offset === "latest" ? own.end : start);
    }
  }

  private fetchFrom(nodeId: number): void {
    if (this.stopped || this.fetchers.has(nodeId)) return;
    let storing: Promise<unknown> = Promise.resolve();
    let turn = 0;
    const step = async () => {
      const positions = [...this.partitions.values()].flatMap((own) => {
        const { topic, partition, position, leader } = own;
        const ready = own.active && position !== undefined && leader?.nodeId === nodeId;
        return ready ? [{ topic, partition, position, leader, own }] : [];
      });
      if (positions.length === 0 || !this.group.confirmed) return this.config.max_fetch_wait;
      // The broker fills its answer in the order asked, so each partition gets its turn in front.
      positions.push(...positions.splice(0, turn++ % positions.length));
      const { stored, failure } = await this.fetch(positions).catch((error) => {
        this.onStale();
        throw error;
      });
      // One answer is fetched ahead while the one before it goes through the pipeline.
      await storing;
      storing = stored;
      if (failure) throw failure;
      return 0;
    };
    this.fetchers.set(nodeId, new Routine(step, this.log, "Records cannot be fetched from Kafka"));
  }

  private async fetch(positions: readonly Position[]): Promise<{ stored: Promise<unknown>; failure?: Error }> {
    const { max_fetch_wait: wait, min_fetch_size, max_fetch_size, max_partition_fetch_size } = this.config;
    const limits = {
      wait,
      minBytes: min_fetch_size,
      maxBytes: max_fetch_size,
      maxPartitionBytes: max_partition_fetch_size,
    };
    const { leader } = positions[0] as Position;
    const answer = await this.cluster.link(leader, "fetch").send(fetchRequest(positions, limits), wait);
    const asked = new Map(positions.map((position) => [keyOf(position), position]));
    const storing: Promise<void>[] = [];
    let failure: Error | undefined;
    for (const fetched of answer ?? []) {
      const { own, topic, partition, position } = asked.get(keyOf(fetched)) as Position;
      if (!fetched.error) {
        storing.push(own.accept(fetched, position));
        continue;
      }
      if (errorName(fetched.error) === "OFFSET_OUT_OF_RANGE") {
        this.log.error(
          { topic, partition, position },
          "Kafka no longer has this offset; reading from the oldest it has",
        );
        own.position = undefined;
        own.outOfRange = true;
      }
      // It sits out until its leader is looked up again, so that the others keep their pace.
      own.leader = undefined;
      failure = new Error(`${topic} partition ${partition}`, { cause: fetched.error });
      this.onStale();
    }
    const memory = answer?.find(({ bytes }) => bytes.length > 0)?.bytes;
    return { stored: Promise.all(storing).then(() => memory && freeAllocation(memory)), failure };
  }
}

interface Position {
  readonly topic: string;
  readonly partition: number;
  readonly position: number;
  readonly leader: Node;
  readonly own: Partition;
}
