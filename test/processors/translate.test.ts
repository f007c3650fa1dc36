import { VOCABULARIES } from "agentcol";
import { describe, expect, test } from "vitest";
import { spansOf, tracesRequest } from "../support/otlp.js";
import { startPipeline } from "../support/pipeline.js";
import { attributesOf, chat, requestWith, says, stepsOf, stepWith, translated } from "../support/steps.js";

const to = (target, attributes, span = {}, options = {}) =>
  attributesOf(translated(requestWith(attributes, span, options), target));
const HELLO = JSON.stringify([says("user", "Hello")]);

async function through(config, request) {
  const pipeline = await startPipeline({ translate: config });
  await pipeline.send(request);
  return { ...pipeline, attributes: attributesOf(await pipeline.bytes("traces")) };
}

test("a model call comes out with OpenInference's keys and no others", async () => {
  const call = chat({
    "gen_ai.provider.name": "azure.ai.openai",
    "gen_ai.request.temperature": 1,
    "gen_ai.input.messages": HELLO,
    "gen_ai.output.messages":
      '[{"role":"assistant","parts":[{"type":"tool_call","id":"c","name":"pay","arguments":{"card":4012888888881881123}}],"finish_reason":"tool_calls"}]',
  });
  expect((await through({ to: "openinference" }, requestWith(call))).attributes).toEqual({
    "openinference.span.kind": "LLM",
    "llm.provider": "azure",
    "llm.system": "openai",
    "llm.model_name": "gpt-5-mini",
    "llm.request.model_name": "gpt-5-mini",
    "llm.invocation_parameters": '{"temperature":1}',
    "llm.token_count.prompt": 1000,
    "llm.token_count.completion": 100,
    "llm.token_count.total": 1100,
    "llm.finish_reason": "tool_call",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": "Hello",
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.tool_calls.0.tool_call.id": "c",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "pay",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"card":4012888888881881123}',
  });
});

test("keep_source keeps every attribute, and rename brings your own in", async () => {
  const given = { "acme.model": "m", "acme.tokens": 7, "gen_ai.input.messages": HELLO };
  const rename = { "acme.model": "gen_ai.request.model", "acme.tokens": "llm.token_count.prompt" };
  const written = { "llm.request.type": "chat", "gen_ai.usage.prompt_tokens": 7, "gen_ai.prompt.0.content": "Hello" };
  const kept = await through({ to: "traceloop", rename, keep_source: true }, requestWith(given));
  expect(kept.attributes).toMatchObject({ ...given, ...written });
  const { attributes } = await through({ to: "traceloop", rename }, requestWith(given));
  expect(attributes).toMatchObject(written);
  expect(Object.keys(attributes).filter((key) => key in given)).toEqual([]);
});

test("what cannot be parsed or expressed stays, and is counted", async () => {
  const left = {
    "gen_ai.input.messages": '[{"role":"user","parts":[{"type":"te',
    "gen_ai.output.messages": '[{"role":"assistant","parts":[{"type":"reasoning","content":"hm","signature":"s"}]}]',
    "gen_ai.response.id": "r1",
  };
  const { attributes, metrics } = await through({ to: "openinference" }, requestWith(chat(left)));
  expect(attributes).toMatchObject({ ...left, "llm.output_messages.0.message.contents.0.message_content.text": "hm" });
  expect(await metrics()).toContain('agentcol_untranslated_attributes_total{component="translate"} 3');
});

test.each(VOCABULARIES)("spans that are not GenAI stay byte for byte in %s", (target) => {
  const request = tracesRequest([
    { attributes: { "http.route": "/", "session.id": "s", "input.value": "x", "llm.other": 1, "gen_ai.other": 1 } },
    { name: "SELECT", attributes: { "db.system": "postgresql", "traceloop.workflow.name": "w" } },
  ]);
  expect(translated(request, target)).toEqual(request);
});

test("indices are sorted as numbers, with gaps", () => {
  const attributes = Object.fromEntries(
    [999_999_999, 10, 2].map((index) => [`gen_ai.prompt.${index}.content`, `m${index}`]),
  );
  expect(stepWith(attributes).input).toEqual(["m2", "m10", "m999999999"].map((text) => says("user", text)));
});

test("hidden content is unknown, is carried as hidden, and is not refilled from another key", () => {
  const hidden = {
    "openinference.span.kind": "LLM",
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": "__REDACTED__",
    "output.value": '{"choices":[{"message":{"content":"secret"}}]}',
  };
  expect(stepWith(hidden, { droppedAttributesCount: 1 }).output).toEqual([says("assistant", undefined)]);
  expect(JSON.parse(to("gen_ai", hidden)["gen_ai.output.messages"])).toEqual([says("assistant", "__REDACTED__")]);
  expect(
    stepWith(chat({ "gen_ai.input.messages": "__REDACTED__", "gen_ai.prompt.0.content": "secret" })).input,
  ).toBeUndefined();
});

test.each([
  [
    "whole-content events",
    [
      ["gen_ai.content.prompt", { "gen_ai.prompt": '[{"role":"user","content":"Hello"}]' }],
      ["gen_ai.content.completion", { "gen_ai.completion": "Hi" }],
    ],
  ],
  [
    "per-message events",
    [
      ["gen_ai.user.message", { content: "Hello" }],
      ["gen_ai.choice", { message: '{"content":"Hi"}', finish_reason: "stop" }],
    ],
  ],
  [
    "events with a JSON body",
    [
      ["gen_ai.user.message", { "gen_ai.event.content": '{"content":"Hello"}' }],
      ["gen_ai.choice", { message: '[{"text":"Hi"}]' }],
    ],
  ],
])("%s become attributes", (_, named) => {
  const events = [...named, ["exception", {}]].map(([name, attributes]) => ({ name, attributes }));
  const [span] = spansOf(translated(requestWith(chat(), { events }), "gen_ai"));
  expect(span.attributes["gen_ai.input.messages"]).toBe(HELLO);
  expect(JSON.parse(span.attributes["gen_ai.output.messages"])).toMatchObject([says("assistant", "Hi")]);
  expect(span.events.map(({ name }) => name)).toEqual(["exception"]);
});

test("structured values read as their JSON does", () => {
  expect(to("openinference", chat({ "gen_ai.input.messages": JSON.parse(HELLO) }))).toEqual(
    to("openinference", chat({ "gen_ai.input.messages": HELLO })),
  );
});

test("a kind that the target lacks becomes the nearest, and keeps its own", () => {
  expect(to("openinference", { "gen_ai.operation.name": "plan" })).toEqual({
    "openinference.span.kind": "AGENT",
    "gen_ai.operation.name": "plan",
  });
});

describe("usage", () => {
  const cached = (read, extra = {}) => chat({ "gen_ai.usage.cache_read.input_tokens": read, ...extra });
  const excluding = { scope: { name: "@traceloop/instrumentation-anthropic" } };

  test.each([
    ["an inclusive count", cached(400), {}, 1000],
    ["more cached than input", cached(4000), {}, 5000],
    ["a total that adds the cached again", cached(400, { "gen_ai.usage.total_tokens": 1500 }), {}, 1400],
    ["a library that leaves them out", cached(400), excluding, 1400],
  ])("input includes cached tokens once: %s", (_, attributes, options, input) => {
    let bytes = requestWith(attributes, {}, options);
    expect(stepsOf(bytes)[0].usage.input).toBe(input);
    for (const target of [...VOCABULARIES, "gen_ai"]) bytes = translated(bytes, target, { keepSource: true });
    expect(attributesOf(bytes)).toMatchObject({
      "gen_ai.usage.input_tokens": input,
      "llm.token_count.total": input + 100,
    });
  });

  test.each([
    ["mine", true, 1400],
    [excluding.scope.name, false, 1000],
  ])("input_excludes_cache decides for %s", async (name, excludes, input) => {
    const request = requestWith(cached(400), {}, { scope: { name } });
    const { bytes } = await through({ to: "openinference", input_excludes_cache: { [name]: excludes } }, request);
    expect(stepsOf(await bytes("traces"))[0].usage.input).toBe(input);
  });

  test("Langfuse's buckets are added up", () => {
    const details = JSON.stringify({
      input: 10,
      input_cached_tokens: 5,
      output: 2,
      output_reasoning_tokens: 3,
      total: 20,
    });
    const { usage } = stepWith({
      "langfuse.observation.type": "generation",
      "langfuse.observation.usage_details": details,
    });
    expect(usage).toEqual({ input: 15, cacheRead: 5, output: 5, reasoning: 3 });
  });

  test.each(["openinference", "traceloop"])("an agent's repeat of its children's is not summed in %s", (target) => {
    const keys = Object.keys(to(target, chat({ "gen_ai.operation.name": "invoke_agent" })));
    expect(keys.filter((key) => key.includes("token"))).toEqual([
      "gen_ai.aggregated_usage.input_tokens",
      "gen_ai.aggregated_usage.output_tokens",
    ]);
  });
});

test.each([
  ["no documents after a captured query", { "input.value": "q" }, {}, []],
  ["capture off", {}, {}, undefined],
  ["a hidden query", { "input.value": "__REDACTED__" }, {}, undefined],
  ["a failure", { "input.value": "q" }, { status: { code: 2 } }, undefined],
  ["the attribute limit", { "input.value": "q" }, { droppedAttributesCount: 2 }, undefined],
])("a retrieval is known to be empty only with evidence: %s", (_, attributes, span, documents) => {
  expect(stepWith({ "openinference.span.kind": "RETRIEVER", ...attributes }, span).documents).toEqual(documents);
});
