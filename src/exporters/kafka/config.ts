import { z } from "zod";
import { headers, lacking, noEffect } from "../../../config/index.js";
import { COMPRESSIONS, clientKeys, DEFAULT_TOPICS, encoding, topicName } from "../../component/kafka/index.js";
import type { Signal } from "../../otlp/index.js";

const signalKeys = (signal: Signal) =>
  z
    .strictObject({
      topic: topicName.optional().describe(`\`${DEFAULT_TOPICS[signal]}\` by default.`),
      encoding: encoding.optional().describe("`otlp_proto` by default."),
      topic_from_metadata_key: z.string().optional().describe("A request header that names the topic."),
      message_key_from_metadata_key: z.string().optional().describe("A request header that gives the record's key."),
    })
    .prefault({})
    .describe(`Where and how ${signal} are written.`);

const producer = z.strictObject({
  max_message_bytes: z
    .int()
    .min(1024)
    .default(1_000_000)
    .describe("The largest record batch. Keep it within the topic's `max.message.bytes`."),
  required_acks: z
    .literal([-1, "all", 0, 1])
    .default(-1)
    .describe(
      "Who must have a record before it counts as sent: all in-sync replicas (-1), the leader (1) or nobody (0).",
    ),
  compression: z.enum(COMPRESSIONS).default("none").describe("How record batches are compressed."),
  allow_auto_topic_creation: z.boolean().default(true).describe("Lets a broker that is set to do so create the topic."),
  compression_params: noEffect,
  linger: noEffect,
  flush_max_messages: noEffect,
  max_broker_write_bytes: noEffect,
  max_inflight_requests_per_broker: noEffect,
});

export const config = z.strictObject({
  ...clientKeys,
  traces: signalKeys("traces"),
  logs: signalKeys("logs"),
  metrics: signalKeys("metrics"),
  topic: topicName.optional().describe("The older key: the topic of each signal that names none."),
  encoding: encoding.optional().describe("The older key: the encoding of each signal that names none."),
  topic_from_attribute: z.string().optional().describe("A resource attribute that names the topic."),
  partition_traces_by_id: z.boolean().default(true).describe("Keys by trace id, so that a trace has one partition."),
  partition_logs_by_trace_id: z
    .boolean()
    .default(true)
    .describe("Keys log records by their trace id, if they have one."),
  partition_logs_by_resource_attributes: z.boolean().default(false).describe("Keys logs by their resource instead."),
  partition_metrics_by_resource_attributes: z.boolean().default(false).describe("Keys metrics by their resource."),
  record_partitioner: z
    .strictObject({
      sticky_key: z
        .strictObject({
          hasher: z
            .enum(["sarama_compat", "murmur2"])
            .default("sarama_compat")
            .describe("The Collector's hash (FNV-1a), or that of Kafka's Java client."),
        })
        .prefault({})
        .describe("Places a record by the hash of its key. Records without one take turns."),
      least_backup: lacking("use sticky_key or round_robin"),
      extension: lacking("use sticky_key or round_robin"),
      round_robin: z.strictObject({}).optional().describe("If present, all records take turns, which splits traces."),
    })
    .prefault({})
    .describe("How a record's partition is chosen."),
  include_metadata_keys: z.array(z.string()).default([]).describe("Request headers to copy into each record."),
  record_headers: headers.describe("Headers for every record."),
  signal_header: lacking("give each signal a topic of its own"),
  producer: producer.prefault({}).describe("How records are written."),
});
export type Config = z.output<typeof config>;
