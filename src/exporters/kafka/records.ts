import { hash } from "node:crypto";
import { inspect } from "node:util";
import {
  BATCH_HEADER_BYTES,
  DEFAULT_TOPICS,
  type Header,
  type KafkaRecord,
  sizeOf,
} from "../../component/kafka/index.js";
import { type AnyBatch, type Batch, halve, type Item, type Resource, type Span, toJson } from "../../otlp/index.js";
import type { Config } from "./config.js";

export interface OutgoingRecord extends KafkaRecord {
  readonly topic: string;
  /** The items that the value holds. */
  readonly part: Batch;
}

/** Cuts a request into records: one for each topic and key, or more where one would be over the limit. */
export function recordsOf(batch: Batch, config: Config): OutgoingRecord[] {
  const own = config[batch.signal];
  const valuesOf = (name: string | undefined) => (name && batch.metadata?.[name.toLowerCase()]) || [];
  const headers: Header[] = [
    ...Object.entries(config.record_headers),
    ...config.include_metadata_keys.flatMap((name) => valuesOf(name).map((value) => [name, value] as const)),
  ].map(([name, value]) => [name, Buffer.from(value)]);
  const json = (own.encoding ?? config.encoding) === "otlp_json";

  function fitted(topic: string, key: Buffer | undefined, part: Batch): OutgoingRecord[] {
    const value = json ? Buffer.from(toJson(part as AnyBatch)) : part.encode();
    const record = { topic, key, value, headers, part };
    const fits = BATCH_HEADER_BYTES + sizeOf(record) <= config.producer.max_message_bytes;
    return fits || part.count === 1 ? [record] : halve(part).flatMap((half) => fitted(topic, key, half));
  }

  const [requestTopic] = valuesOf(own.topic_from_metadata_key);
  const [requestKey] = valuesOf(own.message_key_from_metadata_key);
  const topic = requestTopic || (own.topic ?? config.topic ?? DEFAULT_TOPICS[batch.signal]);
  const attribute = requestTopic ? undefined : config.topic_from_attribute;
  const keyOf = requestKey ? undefined : keyingOf(batch, config);
  const topics = attribute
    ? batch.groupBy(({ resource }) => resource.attributes.getString(attribute) || topic)
    : new Map([[topic, batch]]);
  return [...topics].flatMap(([name, share]) =>
    [...(keyOf ? share.groupBy(keyOf) : [[requestKey, share] as const])].flatMap(([key, part]) =>
      fitted(name, key ? Buffer.from(key) : undefined, part),
    ),
  );
}

/** The headers that decide where a request goes, so that requests which differ in them are not joined. */
export function metadataKeysOf(config: Config): string[] {
  const named = [config.traces, config.logs, config.metrics].flatMap((own) => [
    own.topic_from_metadata_key ?? [],
    own.message_key_from_metadata_key ?? [],
  ]);
  return [...config.include_metadata_keys, ...named.flat()].map((name) => name.toLowerCase());
}

function keyingOf({ signal }: Batch, config: Config): ((item: Item) => string) | undefined {
  if (signal !== "traces" && config[`partition_${signal}_by_resource_attributes`]) {
    const digests = new Map<Resource, string>();
    return ({ resource }) =>
      digests.get(resource) ?? (digests.set(resource, digestOf(resource)).get(resource) as string);
  }
  const byTrace = { traces: config.partition_traces_by_id, logs: config.partition_logs_by_trace_id, metrics: false };
  return byTrace[signal] ? (item) => (item as Span).traceId : undefined;
}

function digestOf({ attributes }: Resource): string {
  return hash("sha256", inspect(attributes.toObject(), { sorted: true, depth: null })).slice(0, 32);
}
