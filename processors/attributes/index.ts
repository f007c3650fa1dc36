import { defineProcessor, type Logs, type Traces, z } from "agentcol";
import * as ottl from "agentcol/ottl";

export default defineProcessor({
  type: "attributes",
  signals: ["traces", "logs"],
  config: z.strictObject({ actions: ottl.actions, ...ottl.SELECTION }),
  create(config) {
    const edit = ottl.compileActions(config.actions);
    const selected = ottl.selector(config);
    function process<B extends Traces | Logs>(batch: B): B {
      for (const item of batch.items) if (selected(item)) edit(item.attributes, batch.metadata);
      return batch;
    }
    return { traces: process, logs: process };
  },
});
