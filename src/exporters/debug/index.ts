import { z } from "zod";
import { lacking, noEffect } from "../../../config/index.js";
import { defineExporter, ITEM_NAMES } from "../../component/index.js";
import { type AnyBatch, toJson } from "../../otlp/index.js";

const config = z.strictObject({
  verbosity: z
    .enum(["basic", "normal", "detailed"])
    .default("basic")
    .describe(
      "`basic` logs counts. On standard output, `normal` adds a line an item, and `detailed` the whole request.",
    ),
  sampling_initial: noEffect,
  sampling_thereafter: noEffect,
  use_internal_logger: noEffect,
  output_paths: lacking('use the "file" exporter'),
});

export default defineExporter({
  type: "debug",
  config,
  create: ({ verbosity }, { log }) => ({
    async send(batch) {
      log.info({ [ITEM_NAMES[batch.signal]]: batch.count, bytes: batch.encode().length }, `Received ${batch.signal}`);
      // Content goes to standard output, so that the log on standard error never holds a prompt.
      if (verbosity === "detailed") console.log(toJson(batch));
      if (verbosity === "normal")
        console.log(
          outline(batch)
            .map((item) => JSON.stringify(item))
            .join("\n"),
        );
      return undefined;
    },
  }),
});

function outline(batch: AnyBatch): object[] {
  if (batch.signal === "metrics") return batch.items.map(({ name }) => ({ name }));
  if (batch.signal === "traces") return batch.items.map(({ name, traceId, spanId }) => ({ name, traceId, spanId }));
  return batch.items.map(({ eventName, severityText, traceId, spanId }) => ({
    eventName,
    severityText,
    traceId,
    spanId,
  }));
}
