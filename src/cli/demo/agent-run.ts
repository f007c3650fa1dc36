import { type Attributes, ROOT_CONTEXT, type Span, type Tracer, trace } from "@opentelemetry/api";

/** A scripted agent run, traced with the OpenTelemetry SDK in the GenAI conventions. */
export class AgentRun {
  private readonly root: Span;
  private readonly history: object[];
  /** The run's own time, which starts in the past so that it ends before now. */
  private time = Date.now() - 15_000;

  constructor(
    private readonly tracer: Tracer,
    agent: string,
    question: string,
    private readonly model: { readonly provider: string; readonly name: string },
  ) {
    const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent };
    this.root = tracer.startSpan(`invoke_agent ${agent}`, { attributes, startTime: this.time });
    this.history = [{ role: "user", parts: [{ type: "text", content: question }] }];
  }

  get traceId(): string {
    return this.root.spanContext().traceId;
  }

  /** The model asks for a tool, and the tool runs. */
  tool(name: string, input: object, output: unknown): this {
    const id = `call_${this.history.length}`;
    this.chat({ type: "tool_call", id, name, arguments: input }, "tool_call");
    this.history.push({ role: "tool", parts: [{ type: "tool_call_response", id, response: JSON.stringify(output) }] });
    return this.step(`execute_tool ${name}`, 320, {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.id": id,
      "gen_ai.tool.call.arguments": JSON.stringify(input),
      "gen_ai.tool.call.result": JSON.stringify(output),
    });
  }

  retrieve(query: string, documents: object[]): this {
    return this.step("retrieval help_center", 180, {
      "gen_ai.operation.name": "retrieval",
      "gen_ai.retrieval.query.text": query,
      "gen_ai.retrieval.documents": JSON.stringify(documents),
    });
  }

  answer(content: string, finishReason = "stop"): this {
    return this.chat({ type: "text", content }, finishReason);
  }

  end(): void {
    this.root.end(this.time);
  }

  private chat(part: object, finishReason: string): this {
    const input = JSON.stringify(this.history);
    const reply = { role: "assistant", parts: [part] };
    this.history.push(reply);
    return this.step(`chat ${this.model.name}`, 600 + input.length / 4, {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": this.model.provider,
      "gen_ai.request.model": this.model.name,
      "gen_ai.input.messages": input,
      "gen_ai.output.messages": JSON.stringify([{ ...reply, finish_reason: finishReason }]),
      "gen_ai.response.finish_reasons": [finishReason],
      "gen_ai.usage.input_tokens": Math.ceil(input.length / 4),
      "gen_ai.usage.output_tokens": Math.ceil(JSON.stringify(part).length / 4),
    });
  }

  private step(name: string, milliseconds: number, attributes: Attributes): this {
    const span = this.tracer.startSpan(
      name,
      { attributes, startTime: this.time },
      trace.setSpan(ROOT_CONTEXT, this.root),
    );
    this.time += Math.round(milliseconds);
    span.end(this.time);
    return this;
  }
}
