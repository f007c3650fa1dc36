import { VirtualClock } from "agentcol";
import { LocalState } from "#src/store/shared/local-state.js";
import { sharedStateCases } from "../support/shared-state-cases.js";

sharedStateCases(() => {
  const clock = new VirtualClock();
  const state = new LocalState(clock);
  return { one: state, other: state, pass: (time) => clock.advance(time) };
});
