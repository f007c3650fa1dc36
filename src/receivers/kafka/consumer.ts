import { setTimeout as sleep } from "node:timers/promises";
import { describeError, type Lifecycle, type ReceiverContext } from "../../component/index.js";
import { clusterOf, errorName, type KafkaCluster, keyOf } from "../../component/kafka/index.js";
import { type Config, Subscription } from "./config.js";
import { Group } from "./group.js";
import { Partition } from "./partition.js";
import { Reader } from "./reader.js";
import { Routine } from "./routine.js";

const SURVEY_INTERVAL = 3000;
/** How long partitions that are given up wait for their records to become safe, as with a store in memory. */
const SETTLE_TIME = 2000;
const FAREWELL_TIME = 2000;

/** The errors which mean that the group has gone on without this member. */
const EXPELLED = ["UNKNOWN_MEMBER_ID", "ILLEGAL_GENERATION"];

/**
 * Reads topics as a member of a consumer group. Membership, metadata and fetching are routines of
 * their own, so heartbeats go on while the pipeline pushes back.
 */
export class Consumer implements Lifecycle {
  private readonly subscription: Subscription;
  private readonly cluster: KafkaCluster;
  private readonly group: Group;
  private readonly reader: Reader;
  private membership: Routine | undefined;
  private survey: Routine | undefined;
  /** The number of partitions of each topic to read. */
  private topics = new Map<string, number>();
  private readonly missing = new Set<string>();
  private mustJoin = false;
  private joined = false;
  private stopping = false;
  private heartbeatDue = 0;

  constructor(
    private readonly config: Config,
    private readonly context: ReceiverContext,
  ) {
    this.subscription = new Subscription(config, context.signals);
    this.cluster = clusterOf(config);
    this.group = new Group(this.cluster, config);
    this.reader = new Reader(this.cluster, this.group, config, context.log, () => this.survey?.wake());
  }

  /** It does not wait for the brokers: the collector starts without them, and reads once they are up. */
  start(): void {
    const { log } = this.context;
    this.membership = new Routine(() => this.attend(), log, "The Kafka consumer group cannot be reached");
    this.survey = new Routine(() => this.lookAround(), log, "Kafka's topics cannot be looked up");
  }

  async stop(): Promise<void> {
    this.stopping = true;
    for (const routine of [this.membership, this.survey, this.reader]) routine?.stop();
    const partitions = this.owned;
    await this.settle(partitions);
    const deadline = setTimeout(() => this.cluster.close(), FAREWELL_TIME);
    await this.commit(partitions).catch((error) =>
      this.context.log.warn(
        { error: describeError(error) },
        "The last offsets are not committed, so records will repeat",
      ),
    );
    await this.group.leave().catch(() => {});
    clearTimeout(deadline);
    this.cluster.close();
    await Promise.all([this.membership?.ended, this.survey?.ended]);
  }

  private get owned(): Partition[] {
    return [...this.reader.partitions.values()];
  }

  private async lookAround(): Promise<number> {
    const described = await this.cluster.describe(this.subscription.names);
    const wanted = described.filter(({ name, internal }) => !internal && this.subscription.formatOf(name));
    for (const { name, error } of wanted) {
      if (!error || this.missing.has(name)) continue;
      this.missing.add(name);
      this.context.log.warn({ topic: name, error: error.message }, "A topic cannot be read yet; waiting for it");
    }
    const topics = new Map(wanted.flatMap(({ name, leaders }) => (leaders.length > 0 ? [[name, leaders.length]] : [])));
    // A broker that has just started may know less than the cluster does, so only growth counts.
    if ([...topics].some(([name, partitions]) => partitions > (this.topics.get(name) ?? 0))) {
      this.topics = new Map([...this.topics, ...topics]);
      this.mustJoin = true;
      this.membership?.wake();
    }
    await this.reader.update(wanted);
    return SURVEY_INTERVAL;
  }

  private async attend(): Promise<number> {
    const { heartbeat_interval, autocommit } = this.config;
    try {
      if (this.mustJoin) await this.rebalance();
      if (this.joined && !this.stopping) {
        if (performance.now() >= this.heartbeatDue) {
          await this.group.heartbeat();
          this.heartbeatDue = performance.now() + heartbeat_interval;
        }
        await this.commit(this.owned);
      }
    } catch (error) {
      const name = errorName(error) ?? "";
      if (EXPELLED.includes(name)) await this.abandon();
      else if (name !== "REBALANCE_IN_PROGRESS") throw error;
      this.mustJoin = true;
    }
    const untilHeartbeat = this.joined ? this.heartbeatDue - performance.now() : heartbeat_interval;
    return this.mustJoin ? 0 : Math.min(autocommit.interval, untilHeartbeat);
  }

  /** Partitions that stay are read throughout. Those that go are committed first, so the next owner repeats nothing. */
  private async rebalance(): Promise<void> {
    const { partitions } = this.reader;
    const { topics } = this;
    const share = await this.group.join([...topics.keys()], this.owned);
    if (this.stopping) return;
    this.joined = true;
    const kept = new Set(share.map(keyOf));
    const lost = this.owned.filter((own) => !kept.has(keyOf(own)));
    this.mustJoin = lost.length > 0 || topics !== this.topics;
    for (const given of share) {
      const format = this.subscription.formatOf(given.topic);
      if (format && !partitions.has(keyOf(given)))
        partitions.set(keyOf(given), new Partition(given, format, this.config, this.context));
    }
    this.survey?.wake();
    this.context.log.info({ partitions: [...kept] }, "The consumer group has shared out its partitions");
    await this.settle(lost);
    for (const own of lost) partitions.delete(keyOf(own));
    await this.commit(lost);
  }

  private async abandon(): Promise<void> {
    const { owned } = this;
    if (owned.length > 0) this.context.log.warn("The consumer group went on without this replica; joining it again");
    this.joined = false;
    this.reader.partitions.clear();
    await Promise.all(owned.map((own) => own.revoke()));
  }

  private async settle(partitions: readonly Partition[]): Promise<void> {
    await Promise.all(partitions.map((own) => own.revoke()));
    const deadline = performance.now() + SETTLE_TIME;
    while (partitions.some(({ progress }) => !progress.settled) && performance.now() < deadline) await sleep(20);
  }

  private async commit(partitions: readonly Partition[]): Promise<void> {
    const moved = partitions
      .filter(({ progress, committed }) => progress.offset >= 0 && progress.offset !== committed)
      .map((own) => ({ topic: own.topic, partition: own.partition, offset: own.progress.offset, own }));
    if (moved.length === 0) return;
    await this.group.commit(moved);
    for (const { own, offset } of moved) own.committed = offset;
  }
}
