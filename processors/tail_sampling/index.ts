import { defineStatefulProcessor } from "agentcol";
import { config } from "./config.js";
import { Sampler } from "./sampler.js";

const TICK = 250;

export default defineStatefulProcessor({
  type: "tail_sampling",
  config,
  signals: ["traces"],
  create(config, context) {
    const sampler = new Sampler(config, context);
    let stopTicking: (() => Promise<void>) | undefined;
    return {
      start() {
        stopTicking = context.clock.every(TICK, () => sampler.tick());
      },
      stop: () => stopTicking?.(),
      traces: (batch, flow) => sampler.process(batch, flow),
    };
  },
});
