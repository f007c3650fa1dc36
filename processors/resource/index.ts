import { type AnyBatch, defineProcessor, z } from "agentcol";
import * as ottl from "agentcol/ottl";

export default defineProcessor({
  type: "resource",
  config: z.strictObject({ attributes: ottl.actions }),
  create(config) {
    const edit = ottl.compileActions(config.attributes);
    function process<B extends AnyBatch>(batch: B): B {
      for (const resource of batch.resources) edit(resource.attributes, batch.metadata);
      return batch;
    }
    return { traces: process, logs: process, metrics: process };
  },
});
