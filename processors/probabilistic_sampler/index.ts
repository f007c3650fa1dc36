import { type Batch, defineProcessor, type ItemOf } from "agentcol";
import { config } from "./config.js";
import { keepsLogRecord, keepsSpan } from "./items.js";
import { Sampler } from "./sampler.js";

export default defineProcessor({
  type: "probabilistic_sampler",
  config,
  signals: ["traces", "logs"],
  create(config, { id, meter }) {
    const sampler = new Sampler(config);
    function counted<S extends "traces" | "logs">(signal: S, keeps: (item: ItemOf[S]) => boolean) {
      const name = `otelcol_processor_probabilistic_sampler_count_${signal}_sampled_total`;
      const counter = meter.counter(name, "Items that were kept or dropped.", ["processor", "sampled"]);
      return (batch: Batch<S>) => {
        const kept = batch.filter(keeps);
        counter.inc({ processor: id, sampled: "true" }, kept.count);
        counter.inc({ processor: id, sampled: "false" }, batch.count - kept.count);
        return kept;
      };
    }
    return {
      traces: counted("traces", (span) => keepsSpan(sampler, span)),
      logs: counted("logs", (record) => keepsLogRecord(sampler, record, config)),
    };
  },
});
