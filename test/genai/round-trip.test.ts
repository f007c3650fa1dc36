import { Batch, editContent, stepOf, VOCABULARIES } from "agentcol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { spansOf } from "../support/otlp.js";
import { attributesOf, chat, LIBRARIES, libraryRun, requestWith, stepsOf, translated } from "../support/steps.js";

const SEED = { seed: 3, numRuns: 200 };
const word = fc.stringMatching(/^[a-z][a-z0-9_]{0,8}$/);
const tricky = fc.constantFrom("null", '"quoted"', '[{"type":"text","text":"x"}]', "{", "__REDACTED__", "Привет\n👟");
const text = fc.oneof(fc.string({ unit: "grapheme", minLength: 1 }), tricky);
const object = fc.dictionary(word, fc.oneof(text, fc.integer()), { noNullPrototype: true });
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const json = (arbitrary) => arbitrary.map((value) => JSON.stringify(value));
const list = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 3 });
const typed = (type, fields) => fc.record({ type: fc.constant(type), ...fields });

const content = fc.oneof(
  ...["text", "text", "reasoning", "refusal"].map((type) => typed(type, { content: text })),
  typed("uri", { modality: fc.constantFrom("image", "audio", "video"), uri: fc.webUrl() }),
  typed("blob", { modality: fc.constant("image"), mime_type: fc.constant("image/png"), content: fc.base64String() }),
  typed("file", { modality: fc.constant("document"), file_id: word }),
  typed("server_tool_call", { name: word, server_tool_call: object }),
);
const call = typed("tool_call", { id: word, name: word, arguments: fc.oneof(object, word) });
const turn = (role, parts) => fc.record({ role: fc.constant(role), parts });
const reply = turn(
  "assistant",
  fc.oneof(
    list(content),
    list(call),
    fc.tuple(list(content), list(call)).map((parts) => parts.flat()),
  ),
);
const message = fc.oneof(
  turn("system", list(typed("text", { content: text }))),
  turn("user", list(content)),
  reply,
  turn("tool", list(typed("tool_call_response", { id: word, response: text }))),
);

const context = { "gen_ai.conversation.id": word, "user.id": word, "gen_ai.agent.name": word };
const operation = (names, required, optional) =>
  fc
    .tuple(fc.constantFrom(...names), fc.record(required), some({ ...context, ...optional }))
    .map(([name, always, sometimes]) => ({ "gen_ai.operation.name": name, ...always, ...sometimes }));

const span = fc.oneof(
  operation(
    ["chat", "chat", "text_completion", "generate_content"],
    {
      "gen_ai.usage.input_tokens": fc.integer({ min: 200, max: 1e6 }),
      "gen_ai.usage.output_tokens": fc.integer({ min: 100, max: 1e4 }),
    },
    {
      "gen_ai.provider.name": fc.constantFrom(
        "openai",
        "azure.ai.openai",
        "gcp.vertex_ai",
        "gcp.gemini",
        "gcp.gen_ai",
        "aws.bedrock",
        "mistral_ai",
        "x_ai",
        "groq",
      ),
      "gen_ai.request.model": fc.constantFrom("a", "b"),
      "gen_ai.response.model": fc.constantFrom("a", "b"),
      "gen_ai.response.id": word,
      "gen_ai.request.temperature": fc.constantFrom(0, 0.5, 1),
      "gen_ai.request.top_k": fc.nat(50),
      "gen_ai.request.stream": fc.boolean(),
      "gen_ai.request.stop_sequences": list(word),
      "gen_ai.usage.cache_read.input_tokens": fc.nat(100),
      "gen_ai.usage.cache_write.input_tokens": fc.nat(100),
      "gen_ai.usage.reasoning.output_tokens": fc.nat(100),
      "gen_ai.usage.cost": fc.constantFrom(0.25, 2),
      "gen_ai.system_instructions": json(list(typed("text", { content: text }))),
      "gen_ai.input.messages": json(list(message)),
      "gen_ai.output.messages": json(list(reply)),
      "gen_ai.response.finish_reasons": list(fc.constantFrom("stop", "length", "tool_call", "content_filter")),
      "gen_ai.tool.definitions": json(list(typed("function", { name: word, description: text, parameters: object }))),
      "gen_ai.prompt.name": word,
      "gen_ai.prompt.version": word,
      "gen_ai.prompt.variable.city": text,
    },
  ),
  operation(
    ["execute_tool"],
    { "gen_ai.tool.name": word },
    {
      "gen_ai.tool.call.id": word,
      "gen_ai.tool.description": text,
      "gen_ai.tool.call.arguments": fc.oneof(json(object), text),
      "gen_ai.tool.call.result": fc.oneof(json(text), text),
    },
  ),
  operation(
    ["retrieval"],
    {
      "gen_ai.retrieval.documents": json(
        fc.array(fc.record({ id: word, score: fc.constantFrom(1, 0.5), content: text }), { maxLength: 3 }),
      ),
    },
    { "gen_ai.retrieval.query.text": text },
  ),
  operation(
    ["invoke_agent", "create_agent", "invoke_workflow", "plan"],
    { "gen_ai.agent.name": word },
    {
      "gen_ai.input.messages": json(list(turn("user", list(typed("text", { content: text }))))),
      "gen_ai.usage.input_tokens": fc.nat(),
    },
  ),
  operation(
    ["embeddings", "rerank", "search_memory", "execute_task", "fetch_response"],
    { "gen_ai.request.model": word },
    {},
  ),
);

const CONCEPTS = [
  ...["kind", "operation", "provider", "requestModel", "responseModel", "responseId", "parameters", "usage", "cost"],
  ...["finishReasons", "tool", "toolDescription", "toolDefinitions", "documents", "inputValue", "session", "user"],
  ...["agentName", "promptName", "promptVersion", "promptVariables"],
];

/** The losses in docs/translation.md: a message is split at its tool results, and a lone question is a value. */
function meaning(bytes) {
  const [step] = stepsOf(bytes);
  const parts = (messages) => messages?.flatMap(({ role, parts }) => parts.map((part) => ({ role, ...part })));
  const messages = step.kind === "llm" ? { input: parts(step.input), output: parts(step.output) } : {};
  return { ...Object.fromEntries(CONCEPTS.map((concept) => [concept, step[concept]])), ...messages };
}

const vocabulary = fc.constantFrom(...VOCABULARIES);

test("a step means the same in A, in B and back in A", () => {
  fc.assert(
    fc.property(span, vocabulary, vocabulary, (attributes, a, b) => {
      let bytes = requestWith(attributes);
      const original = meaning(bytes);
      for (const to of [a, b, a]) {
        bytes = translated(bytes, to);
        expect(meaning(bytes)).toEqual(original);
        expect(translated(bytes, to).equals(bytes)).toBe(true);
      }
    }),
    SEED,
  );
});

test("plain history, which is moved without being decoded, comes out as any other does", () => {
  const plain = fc.oneof(
    turn("user", fc.tuple(typed("text", { content: text }))),
    turn(
      "assistant",
      fc
        .tuple(typed("text", { content: fc.oneof(text, fc.constant("")) }), call, call)
        .chain((parts) => fc.subarray(parts)),
    ),
    turn("tool", fc.tuple(typed("tool_call_response", { id: word, response: fc.string({ unit: "binary" }) }))),
  );
  fc.assert(
    fc.property(json(list(plain)), fc.constantFrom("openinference", "traceloop"), vocabulary, (messages, from, to) => {
      const flat = attributesOf(translated(requestWith(chat({ "gen_ai.input.messages": messages })), from));
      // A span that lost attributes is always decoded.
      const [moved, decoded] = [0, 1].map((droppedAttributesCount) =>
        attributesOf(translated(requestWith(flat, { droppedAttributesCount }), to)),
      );
      expect(moved).toEqual(decoded);
    }),
    SEED,
  );
});

test("no mix of known keys and odd values throws or repeats a key", () => {
  const real = [...captures.slice(0, 60).map(({ traces }) => traces.whole), ...LIBRARIES.map(libraryRun)].flatMap(
    spansOf,
  );
  const pairs = new Map(
    real.flatMap(({ attributes }) => Object.entries(attributes)).filter(([key]) => !/\.(\d\d|[3-9])\./.test(key)),
  );
  const deep = `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`;
  const odd = fc.oneof(
    text,
    json(fc.jsonValue()),
    fc.constantFrom(null, true, -1, 1.5, 2n ** 62n, "", [], [null], { role: "user" }, Buffer.from("x"), deep),
    fc.constantFrom(
      "[null]",
      '[{"role":"user","parts":[null,{"type":{}}]}]',
      `[{"role":"user","parts":[{"type":"x","a":${deep}}]}]`,
    ),
  );
  const entry = fc
    .tuple(fc.constantFrom(...pairs.keys()), fc.option(odd, { nil: undefined, freq: 2 }))
    .map(([key, value]) => [key, value === undefined ? pairs.get(key) : value]);
  fc.assert(
    fc.property(fc.array(entry, { minLength: 10, maxLength: 60 }), vocabulary, (entries, to) => {
      const bytes = requestWith(Object.fromEntries(entries));
      const [item] = Batch.decode("traces", bytes).items;
      const step = stepOf(item);
      for (const concept of [
        ...CONCEPTS,
        "input",
        "output",
        "latestInput",
        "instructions",
        "guardrail",
        "memory",
        "outputValue",
      ])
        step?.[concept];
      editContent(item, { wants: () => true, replace: () => "x" });
      const once = translated(bytes, to);
      const { keys } = Batch.decode("traces", once).items[0].attributes;
      expect(new Set(keys).size).toBe(keys.length);
    }),
    SEED,
  );
});
