import { defineStatefulProcessor, ModelCalls, z } from "agentcol";
import { CallMetrics } from "./call-metrics.js";
import { TraceSteps } from "./trace-steps.js";

export default defineStatefulProcessor({
  type: "genai_metrics",
  config: z.strictObject({
    max_series: z
      .int()
      .positive()
      .default(500)
      .describe("The most combinations of service, provider, model and operation. Further ones count as `other`."),
  }),
  create({ max_series }, { meter }) {
    const modelCalls = new ModelCalls();
    const callMetrics = new CallMetrics(meter, max_series);
    const traceSteps = new TraceSteps(meter, max_series);
    return {
      traces(batch, { transaction }) {
        // Read now, since later processors edit the spans; counted once the request cannot be resent.
        const calls = modelCalls.among(batch).map((call) => callMetrics.measure(call));
        const traces = traceSteps.measure(batch);
        transaction.onCommit(() => {
          for (const call of calls) callMetrics.record(call);
          traceSteps.record(traces);
        });
        return batch;
      },
    };
  },
});
