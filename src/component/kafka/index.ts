/** What the Kafka receiver and exporter share. It loads kafkajs, so the component API does not export it. */
export type { KafkaCluster } from "./cluster.js";
export { COMPRESSIONS, type Compression } from "./compression.js";
export * from "./config.js";
export { freeAllocation } from "./frames.js";
export { errorName, type Link, murmur2, WireDecoder, WireEncoder } from "./kafkajs.js";
export type { Broker, Node } from "./kafkajs-types.js";
export * from "./record-batch.js";
export * from "./requests.js";
