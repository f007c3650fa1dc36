import { type Alert, defineStatefulProcessor, type Lifecycle } from "agentcol";
import { config } from "./config.js";
import { Decider } from "./decider.js";
import { Intake } from "./intake.js";
import { SamplerState } from "./state.js";

const TICK = 100;

/**
 * Keeps or drops whole traces. Undecided spans wait in the store, with only a summary of their
 * trace in memory: `Intake` judges what a request makes certain, and `Decider` the rest.
 */
export default defineStatefulProcessor({
  type: "tail_sampling",
  config,
  signals: ["traces", "logs"],
  create(config, context) {
    let recovered: SamplerState | undefined;
    // An earlier step in another pipeline may start first, and release what it held.
    const stateNow = () => {
      recovered ??= new SamplerState(config, context);
      return recovered;
    };
    let stop: Lifecycle["stop"];
    return {
      start() {
        const state = stateNow();
        const { waiting, metrics } = state;
        const decider = new Decider(state);
        const stopTicking = context.clock.every(TICK, () => decider.tick());
        const stopObserving = metrics.observeWaiting(() => waiting.size);
        const onAlert = ({ trace_id }: Alert) => waiting.stir(trace_id);
        context.events.on("alert", onAlert);
        stop = async (reason) => {
          context.events.off("alert", onAlert);
          decider.interrupted = true;
          await stopTicking();
          await decider.finish(reason !== "reload");
          stopObserving();
        };
      },
      stop: (reason) => stop?.(reason),
      traces: (batch, flow) => new Intake(stateNow(), batch, flow).run(),
      logs: (batch, flow) => new Intake(stateNow(), batch, flow).run(),
    };
  },
});
