import RE2 from "re2";
import { z } from "zod";
import { duration, noEffect, oneOrMany } from "../../../config/index.js";
import { SetupError } from "../../component/index.js";
import { clientKeys, DEFAULT_TOPICS, encoding, TOPIC_NAME } from "../../component/kafka/index.js";
import type { Signal } from "../../otlp/index.js";

function isPattern(text: string): boolean {
  try {
    return Boolean(new RE2(text));
  } catch {
    return false;
  }
}

const topic = z
  .string()
  .refine(
    (text) => (text.startsWith("^") ? isPattern(text) : TOPIC_NAME.test(text)),
    'expected a topic\'s name, or a regular expression that starts with "^"',
  );
const pattern = z.string().refine(isPattern, "not a valid regular expression");
const positive = duration.refine((time) => time >= 1, "expected at least 1ms").transform(Math.round);
const bytes = z.int32().positive();

const signalKeys = (signal: Signal) =>
  z
    .strictObject({
      topics: oneOrMany(topic)
        .optional()
        .describe(`Names, or patterns that start with \`^\`. \`${DEFAULT_TOPICS[signal]}\` by default.`),
      exclude_topics: z.array(pattern).default([]).describe("Patterns of topics to leave out."),
      encoding: encoding.optional().describe("`otlp_proto` by default."),
      topic: topic.optional().describe("The older form of `topics`."),
      exclude_topic: pattern.optional().describe("The older form of `exclude_topics`."),
    })
    .prefault({})
    .describe(`Where ${signal} are read from.`);

export const config = z
  .strictObject({
    ...clientKeys,
    traces: signalKeys("traces"),
    logs: signalKeys("logs"),
    metrics: signalKeys("metrics"),
    topic: topic.optional().describe("The older key: the topic of each signal that names none."),
    encoding: encoding.optional().describe("The older key: the encoding of each signal that names none."),
    group_id: z.string().min(1).default("otel-collector").describe("Replicas with one group id share the partitions."),
    initial_offset: z.enum(["earliest", "latest"]).default("earliest").describe("Where a new group starts."),
    session_timeout: positive.prefault("10s").describe("A replica that is silent this long loses its partitions."),
    heartbeat_interval: positive.prefault("3s").describe("How often the group hears from this replica."),
    autocommit: z
      .strictObject({
        interval: positive.prefault("1s").describe("How often the offsets of stored records are committed."),
        enable: noEffect,
      })
      .prefault({})
      .describe("When offsets are committed."),
    min_fetch_size: bytes.default(1).describe("The bytes that a broker waits for before it answers."),
    max_fetch_wait: positive.prefault("250ms").describe("How long it waits for them."),
    max_fetch_size: bytes.default(4 << 20).describe("The bytes to ask one broker for at a time."),
    max_partition_fetch_size: bytes
      .default(1 << 20)
      .describe("The same for one partition. A larger batch still comes."),
    max_decompress_batch_bytes: bytes.default(128 << 20).describe("A batch that inflates past this is a dead letter."),
    error_backoff: z
      .strictObject({
        initial_interval: positive.prefault("100ms").describe("The wait after the first refusal."),
        multiplier: z.number().min(1).default(1.5).describe("How the wait grows."),
        max_interval: positive.prefault("2s").describe("The longest wait."),
        enabled: noEffect,
        max_elapsed_time: noEffect,
        randomization_factor: noEffect,
      })
      .prefault({})
      .describe("How long a partition pauses when the pipeline refuses its records."),
    header_extraction: z
      .strictObject({
        extract_headers: z.boolean().default(false).describe("Whether to copy headers."),
        headers: z.array(z.string()).default([]).describe("Each becomes the resource attribute `kafka.header.NAME`."),
      })
      .prefault({})
      .describe("Copies records' headers into their resources."),
    message_marking: noEffect,
    group_rebalance_strategies: noEffect,
    group_rebalance_strategy: noEffect,
    group_instance_id: noEffect,
    default_fetch_size: noEffect,
    partition_processing: noEffect,
    telemetry: noEffect,
  })
  .refine((keys) => keys.heartbeat_interval < keys.session_timeout, {
    path: ["heartbeat_interval"],
    error: "must be shorter than session_timeout",
  });
export type Config = z.output<typeof config>;

/** What the records of a topic hold. */
export interface Format {
  readonly signal: Signal;
  readonly json: boolean;
}

/** The topics to read, for the signals that have a pipeline. */
export class Subscription {
  /** Nothing if there are patterns, for which all topics must be listed. */
  readonly names: readonly string[] | undefined;
  private readonly sources: (Format & { names: string[]; patterns: RE2[]; excluded: RE2[] })[];

  constructor(config: Config, signals: Iterable<Signal>) {
    const compile = (text: string) => new RE2(text);
    this.sources = [...signals].map((signal) => {
      const own = config[signal];
      const topics = own.topics ?? [own.topic ?? config.topic ?? DEFAULT_TOPICS[signal]];
      return {
        signal,
        json: (own.encoding ?? config.encoding) === "otlp_json",
        names: topics.filter((name) => !name.startsWith("^")),
        patterns: topics.filter((name) => name.startsWith("^")).map(compile),
        excluded: own.exclude_topics.concat(own.exclude_topic ?? []).map(compile),
      };
    });
    const names = this.sources.flatMap((source) => [...new Set(source.names)]);
    const shared = names.find((name, index) => names.indexOf(name) < index);
    if (shared) throw new SetupError(`the topic ${shared} is named for two signals; give each a topic of its own`);
    this.names = this.sources.some(({ patterns }) => patterns.length > 0) ? undefined : names;
  }

  /** A name counts before a pattern. */
  formatOf(topic: string): Format | undefined {
    const matches = (patterns: RE2[]) => patterns.some((pattern) => pattern.test(topic));
    return (
      this.sources.find(({ names }) => names.includes(topic)) ??
      this.sources.find(({ patterns, excluded }) => matches(patterns) && !matches(excluded))
    );
  }
}
