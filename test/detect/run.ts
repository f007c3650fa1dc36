import { newSpanId, newTraceId, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";

const text = (value) => (typeof value === "string" || value === undefined ? value : JSON.stringify(value));
const message = (role, content) => ({ role, parts: [{ type: "text", content }] });

/** A scripted run in the GenAI conventions. Each step takes 100 ms. */
export class Run {
  traceId = newTraceId();
  rootId = newSpanId();
  spans = [];
  time = 1_800_000_000_000;

  constructor(common = {}) {
    this.common = common;
  }

  step(operation, attributes, more = {}) {
    const { traceId, rootId: parentSpanId, time: start } = this;
    this.time += 100;
    const all = { "gen_ai.operation.name": operation, ...this.common, ...attributes };
    this.spans.push({ traceId, parentSpanId, spanId: newSpanId(), start, end: this.time, attributes: all, ...more });
    return this;
  }

  tool(name, input, result) {
    const [args, output] = [text(input), text(result)];
    return this.step("execute_tool", {
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.arguments": args,
      "gen_ai.tool.call.result": output,
    });
  }

  chat(answer, { question = "Hello", system, ...attributes } = {}) {
    const input = [...(system ? [message("system", system)] : []), message("user", question)];
    return this.step("chat", {
      "gen_ai.input.messages": text(input),
      "gen_ai.output.messages": text([message("assistant", answer)]),
      ...attributes,
    });
  }

  pause(milliseconds) {
    this.time += milliseconds;
    return this;
  }

  times(count, play) {
    for (let index = 0; index < count; index++) play(this, index);
    return this;
  }

  end() {
    const root = { spanId: this.rootId, parentSpanId: "", start: this.spans[0].start };
    return this.step("invoke_agent", { "gen_ai.agent.name": "support" }, root);
  }

  get request() {
    return tracesRequest(this.spans);
  }
}

/** Sends runs through `detect`, and gives the pipeline once they have settled. */
export async function detectIn(runs, detect = {}, options = {}) {
  const pipeline = await startPipeline({ detect: { notify: ["out/alerts"], ...detect } }, options);
  for (const run of runs) await pipeline.send(run.request);
  await pipeline.wait(2000);
  return pipeline;
}
