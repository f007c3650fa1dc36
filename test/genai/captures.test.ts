import { Batch, isModelCall, ModelCalls, stepOf, textOf, VOCABULARIES } from "agentcol";
import { describe, expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { spansOf } from "../support/otlp.js";
import { LIBRARIES, libraryRun, stepsOf, translated } from "../support/steps.js";

/** The keys that a backend of each vocabulary queries, read with no code of ours. */
const KEYS = {
  gen_ai: {
    model: ["gen_ai.response.model", "gen_ai.request.model"],
    tokens: ["gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"],
    isChat: (span) => span["gen_ai.operation.name"] === "chat",
    tool: (span) => span["gen_ai.operation.name"] === "execute_tool" && span["gen_ai.tool.name"],
    answer: /^gen_ai\.output\.messages$/,
  },
  openinference: {
    model: ["llm.model_name"],
    tokens: ["llm.token_count.prompt", "llm.token_count.completion"],
    isChat: (span) => span["openinference.span.kind"] === "LLM",
    tool: (span, name) => span["openinference.span.kind"] === "TOOL" && (span["tool.name"] ?? name),
    answer: /^llm\.output_messages\..*(content|text)$/,
  },
  traceloop: {
    model: ["gen_ai.response.model", "gen_ai.request.model"],
    tokens: ["gen_ai.usage.prompt_tokens", "gen_ai.usage.completion_tokens"],
    isChat: (span) => span["llm.request.type"] === "chat",
    tool: (span) => span["traceloop.span.kind"] === "tool" && span["traceloop.entity.name"],
    answer: /^gen_ai\.completion\.\d+\.content$/,
  },
};

const answerOf = (span, pattern) =>
  Object.entries(span)
    .filter(([key]) => pattern.test(key))
    .map(([key, value]) =>
      key.endsWith("messages") ? JSON.parse(value).flatMap(({ parts }) => parts.map(({ content }) => content)) : value,
    )
    .join();

describe.each(VOCABULARIES)("translated to %s", (to) => {
  const keys = KEYS[to];
  const modelOf = (call) => keys.model.map((key) => call[key]).find(Boolean);

  test.each(captures)("$name agrees with its manifest", ({ traces, truth, caveat, library, observed }) => {
    const spans = spansOf(translated(traces.whole, to));
    const calls = spans.map(({ attributes }) => attributes).filter(keys.isChat);
    const scripted = truth.llm_calls.filter(({ api }) => api !== "embeddings");
    const models = scripted.flatMap((call) => [call.request_model, call.response_model]);
    for (const call of calls) expect(models).toContain(modelOf(call));

    const answered = scripted.filter(({ http_status }) => http_status === 200);
    const counted = calls.filter((call) => call[keys.tokens[0]] !== undefined);
    const tokens = counted.map((call) => keys.tokens.map((key) => call[key] ?? 0).join()).sort();
    const expected = answered.map((call) => `${call.input_tokens},${call.output_tokens}`).sort();
    if (!caveat) expect(tokens).toEqual(expected);
    else if (!/estimates/.test(caveat)) expect(expected).toEqual(expect.arrayContaining(tokens));

    // This library sends content and tool calls only as log records.
    if (library === "otel-openai") return;
    const answers = calls.map((call) => answerOf(call, keys.answer)).join();
    for (const { output_text } of caveat ? [] : answered) expect(answers).toContain(output_text ?? "");
    const tools = new Set(spans.flatMap(({ attributes, name }) => keys.tool(attributes, name) || []));
    // Traceloop loses a tool that throws, or its name.
    const lossy = library.startsWith("traceloop") && truth.tool_names.includes("refund");
    if (lossy) expect(tools).toContain("create_ticket");
    else if (observed.trace_count > 0) expect([...tools].sort()).toEqual([...truth.tool_names].sort());
  });

  test.each(LIBRARIES)("%s reports the scripted run", (library) => {
    const bytes = translated(libraryRun(library), to);
    const calls = spansOf(bytes)
      .filter(({ attributes, scope }) => keys.isChat(attributes) && !scope.name.startsWith("com.anthropic"))
      .map(({ attributes }) => attributes)
      .sort((a, b) => modelOf(a).localeCompare(modelOf(b)) || a[keys.tokens[0]] - b[keys.tokens[0]]);
    const models = library === "langfuse" ? ["gpt-5-mini"] : ["claude-sonnet-4-5", "gpt-5-mini"];
    expect(
      calls.map((call) => [modelOf(call), ...keys.tokens.map((key) => call[key]), answerOf(call, keys.answer)]),
    ).toEqual(
      models.flatMap((model) => [
        [expect.stringContaining(model), 1300, 70, ""],
        [expect.stringContaining(model), 1400, 90, "Order A-1 has shipped."],
      ]),
    );
    const steps = stepsOf(bytes);
    const requested = steps.flatMap((step) => (step?.kind === "llm" && step.output?.[0].parts[0].name) || []);
    expect(requested).toEqual(models.map(() => "get_order"));
    for (const { tool } of steps.filter((step) => step?.kind === "tool")) {
      expect([tool.name, JSON.parse(tool.arguments), JSON.parse(tool.result)]).toEqual([
        "get_order",
        { id: "A-1" },
        { status: "shipped" },
      ]);
    }
    const anthropic = steps.find(
      (step) => step?.kind === "llm" && step.provider === "anthropic" && step.usage.input === 1400,
    );
    if (library !== "langfuse") expect(anthropic.usage).toMatchObject({ cacheRead: 200, cacheWrite: 50 });
  });

  test.each([false, true])("translating again changes no byte, with keep_source %s", (keepSource) => {
    for (const bytes of [...captures.map(({ traces }) => traces.whole), ...LIBRARIES.map(libraryRun)]) {
      const once = translated(bytes, to, { keepSource });
      expect(translated(once, to, { keepSource }).equals(once)).toBe(true);
    }
  });
});

test.each(LIBRARIES)("each call that %s reports is counted once", (library) => {
  const calls = new ModelCalls().among(Batch.decode("traces", libraryRun(library)));
  expect(calls.map(({ usage }) => usage.input).sort()).toEqual(
    library === "langfuse" ? [1300, 1400] : [1300, 1300, 1400, 1400],
  );
});

test("the ends of the input are those of the whole input", () => {
  const isInstruction = (role) => role === "system" || role === "developer";
  const runs = [...captures.map(({ traces }) => traces.whole), ...LIBRARIES.map(libraryRun)];
  const steps = runs.flatMap(stepsOf).filter((step) => step && isModelCall(step) && step.latestInput);
  expect(steps.length).toBeGreaterThan(100);
  for (const { input, latestInput, instructions } of steps) {
    const turns = input.filter(({ role }) => !isInstruction(role));
    expect(latestInput).toEqual(
      turns.slice(
        Math.max(
          turns.findLastIndex(({ role }) => role === "assistant"),
          0,
        ),
      ),
    );
    expect(instructions).toBe(isInstruction(input[0].role) ? textOf(input.slice(0, 1)) : undefined);
  }
});

test.each(captures.filter(({ logs }) => logs))("the log records of $name hold its answers", ({ logs, truth }) => {
  const steps = Batch.decode("logs", logs.whole).items.map(stepOf);
  const answers = steps.map((step) => textOf(step.output)).filter(Boolean);
  expect(answers).toEqual(truth.llm_calls.map((call) => call.output_text).filter(Boolean));
  expect(steps.filter((step) => step.usage)).toEqual([]);
});
