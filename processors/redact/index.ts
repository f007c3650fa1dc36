import { type BaseContext, defineStatefulProcessor, type Processor } from "agentcol";
import { config, type RedactConfig } from "./config.js";
import { Redactor } from "./redactor.js";

function withPatterns(config: RedactConfig, context: BaseContext): Processor {
  const redactor = new Redactor(config, context);
  return { traces: (batch) => redactor.redact(batch), logs: (batch) => redactor.redact(batch) };
}

export default defineStatefulProcessor({
  type: "redact",
  config,
  signals: ["traces", "logs"],
  stateless: (config) => (config.ner ? undefined : withPatterns),
  async create(config, context) {
    if (!config.ner) return withPatterns(config, context);
    const { NerStage } = await import("./ner/stage.js");
    return new NerStage(config, config.ner, context);
  },
});
