import { setMaxListeners } from "node:events";
import { defineExporter } from "../../component/index.js";
import { clusterOf } from "../../component/kafka/index.js";
import type { Batch } from "../../otlp/index.js";
import { config } from "./config.js";
import { Delivery } from "./delivery.js";
import { Producer } from "./producer.js";
import { metadataKeysOf } from "./records.js";

export default defineExporter({
  type: "kafka",
  config,
  create(config, context) {
    const cluster = clusterOf(config);
    const producer = new Producer(cluster, config);
    /** The queue retries with the same batch, of which only the rest must then be written. */
    const deliveries = new WeakMap<Batch, Delivery>();
    return {
      batching: { metadataKeys: metadataKeysOf(config) },
      send(batch, abort) {
        setMaxListeners(0, abort);
        const delivery = deliveries.get(batch) ?? new Delivery(batch, producer, config, context);
        deliveries.set(batch, delivery);
        return delivery.attempt(abort);
      },
      stop: () => cluster.close(),
    };
  },
});
