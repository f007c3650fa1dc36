import { defineStatefulProcessor, duration, referencesTo, z } from "agentcol";
import { Detector } from "./detector.js";
import { guardrailBlock } from "./signatures/guardrail-block.js";
import { ragStarvation } from "./signatures/rag-starvation.js";
import { toolLoop } from "./signatures/tool-loop.js";

const TICK = 100;

export default defineStatefulProcessor({
  type: "detect",
  config: z.strictObject({
    notify: z.array(z.string()).default([]).describe("The exporters that get alerts."),
    settle: duration.prefault("1s").describe("How long rules about sequence wait for spans that arrive out of order."),
    silence: duration.prefault("30s").describe("How long rules about absence wait when no root span comes."),
  }),
  signals: ["traces", "logs"],
  references: ({ notify }) => referencesTo("exporters", notify, "notify"),
  create(config, context) {
    const detector = new Detector([toolLoop, ragStarvation, guardrailBlock], config, context);
    let stopTicking: (() => Promise<void>) | undefined;
    return {
      async start() {
        context.findings.sources.add(detector);
        await detector.recover();
        stopTicking = context.clock.every(TICK, () => detector.tick());
      },
      async stop() {
        await stopTicking?.();
        context.findings.sources.delete(detector);
      },
      traces: (batch, flow) => detector.process(batch, flow),
    };
  },
});
