import {
  type Broker,
  byTopic,
  errorName,
  type KafkaCluster,
  type Node,
  type TopicPartition,
} from "../../component/kafka/index.js";
import { assign, type Claim, decodeClaim, decodeShare, encodeClaim, encodeShare, STRATEGY } from "./assignor.js";
import type { Config } from "./config.js";

export type Offset = TopicPartition & { readonly offset: number };

/** How long the group waits for a member to join again, which may first have to store what it has fetched. */
const REBALANCE_TIMEOUT = 60_000;

/** This replica's membership of its consumer group. Each method makes its requests once, and throws what fails. */
export class Group {
  private coordinator: Node | undefined;
  private memberId = "";
  private generation = -1;
  private confirmedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly cluster: KafkaCluster,
    private readonly config: Config,
  ) {}

  /** False once the group may have given this replica's partitions to another. */
  get confirmed(): boolean {
    return performance.now() - this.confirmedAt < this.config.session_timeout;
  }

  /** Takes part in a rebalance, and returns this member's partitions. */
  async join(topics: readonly string[], owned: readonly TopicPartition[]): Promise<TopicPartition[]> {
    const metadata = encodeClaim({ topics, owned, generation: this.generation });
    const terms = {
      sessionTimeout: this.config.session_timeout,
      rebalanceTimeout: REBALANCE_TIMEOUT,
      groupProtocols: [{ name: STRATEGY, metadata }],
    };
    const joined = await this.ask((broker) => broker.joinGroup({ ...this.identity, ...terms }), REBALANCE_TIMEOUT);
    this.memberId = joined.memberId;
    const claims = new Map(joined.members.map((member) => [member.memberId, decodeClaim(member.memberMetadata)]));
    const groupAssignment = joined.leaderId === this.memberId ? await this.shareOut(claims) : [];
    const { memberAssignment } = await this.ask(
      (broker) => broker.syncGroup({ ...this.identity, generationId: joined.generationId, groupAssignment }),
      REBALANCE_TIMEOUT,
    );
    this.generation = joined.generationId;
    this.confirmedAt = performance.now();
    return decodeShare(memberAssignment);
  }

  async heartbeat(): Promise<void> {
    await this.ask((broker) => broker.heartbeat(this.identity));
    this.confirmedAt = performance.now();
  }

  async commit(offsets: readonly Offset[]): Promise<void> {
    const topics = byTopic(offsets, ({ partition, offset }) => ({ partition, offset: String(offset) }));
    await this.ask((broker) => broker.offsetCommit({ ...this.identity, topics }));
  }

  /** An offset is -1 where the group has committed none. */
  async committed(partitions: readonly TopicPartition[]): Promise<Offset[]> {
    const topics = byTopic(partitions, ({ partition }) => ({ partition }));
    return offsetsIn(await this.ask((broker) => broker.offsetFetch({ groupId: this.config.group_id, topics })));
  }

  /** Lets the others take over at once, and not only after the session's timeout. */
  async leave(): Promise<void> {
    if (this.memberId) await this.ask((broker) => broker.leaveGroup(this.identity));
  }

  private get identity() {
    return { groupId: this.config.group_id, memberId: this.memberId, groupGenerationId: this.generation };
  }

  private async shareOut(claims: ReadonlyMap<string, Claim>) {
    const topics = await this.cluster.describe([...new Set([...claims.values()].flatMap((claim) => claim.topics))]);
    const partitions = topics.flatMap(({ name, leaders }) =>
      Array.from(leaders, (_, partition) => ({ topic: name, partition })),
    );
    return [...assign(claims, partitions)].map(([memberId, own]) => ({ memberId, memberAssignment: encodeShare(own) }));
  }

  private async ask<T>(request: (broker: Broker) => Promise<T>, wait = 0): Promise<T> {
    const find = (broker: Broker) => broker.findGroupCoordinator({ groupId: this.config.group_id, coordinatorType: 0 });
    const coordinator = this.coordinator ?? (await this.cluster.askAny((link) => link.call(find))).coordinator;
    this.coordinator = coordinator;
    try {
      return await this.cluster.link(coordinator, wait > 0 ? "rebalance" : "group").call(request, wait);
    } catch (error) {
      if (errorName(error) === "UNKNOWN_MEMBER_ID") this.memberId = "";
      else if (errorName(error) !== "REBALANCE_IN_PROGRESS") this.coordinator = undefined;
      throw error;
    }
  }
}

export function offsetsIn({ responses }: Awaited<ReturnType<Broker["offsetFetch"]>>): Offset[] {
  return responses.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, offset }) => ({ topic, partition, offset: Number(offset) })),
  );
}
