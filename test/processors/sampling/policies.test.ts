import fc from "fast-check";
import { expect, test } from "vitest";
import { captures } from "../../support/captures.js";
import {
  chance,
  ERROR,
  errors,
  isProbe,
  MINUTE,
  newTrace,
  noProbes,
  policy,
  policyOf,
  SECOND,
  startSampler,
  traceIds,
} from "../../support/sampling.js";

const T = 1_800_000_000_000;
const having = (attributes) => ({ attributes });
const call = (attributes) => having({ "gen_ai.operation.name": "chat", ...attributes });
const tokens = (input, output) => ({ "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output });
const priced = (cost) => having({ "openinference.span.kind": "LLM", "llm.cost.total": cost });
const signed = (...names) => having({ "agentcol.signatures": names });
const probe = having({ "url.path": "/healthz" });

/** Each case gives a trace that is kept and one that is not. The last span is the root. */
test.each([
  ["status_code", errors, [{ status: ERROR }, {}], [{ status: { code: 1 } }, {}]],
  ["trace_flags", policy("trace_flags"), [{ flags: 0x101 }, {}], [{ flags: 0x100 }]],
  [
    "trace_state",
    policy("trace_state", { key: "tier", values: ["gold"] }),
    [{ traceState: "a=b, tier=gold" }],
    [{ traceState: "tier=golden" }],
  ],
  [
    "latency",
    policy("latency", { threshold_ms: 5000 }),
    [{ start: T }, { start: T + 5000, end: T + 5001 }],
    [{ start: T }, { start: T + 4000, end: T + 5000.9 }],
  ],
  [
    "latency with an upper limit",
    policy("latency", { threshold_ms: 100, upper_threshold_ms: 500 }),
    [{ start: T, end: T + 500 }],
    [
      { start: T, end: T + 200 },
      { start: T, end: T + 501 },
    ],
  ],
  ["span_count", policy("span_count", { min_spans: 2, max_spans: 3 }), [{}, {}, {}], [{}, {}, {}, {}]],
  [
    "string_attribute by pattern",
    policy("string_attribute", { key: "k", values: ["(?i)^gpt-\\d"], enabled_regex_matching: true }),
    [having({ k: "GPT-5" }), {}],
    [having({ k: "not gpt-5" })],
  ],
  [
    "an inverted match",
    policy("string_attribute", { ...isProbe.string_attribute, invert_match: true }),
    [{}],
    [{}, probe],
  ],
  [
    "numeric_attribute",
    policy("numeric_attribute", { key: "n", min_value: 10, max_value: 2 ** 63 }),
    [having({ n: 2n ** 62n })],
    [having({ n: 9 }), having({ n: "11" })],
  ],
  [
    "boolean_attribute",
    policy("boolean_attribute", { key: "b", value: true }),
    [having({ b: true })],
    [having({ b: false })],
  ],
  ["and", policy("and", { and_sub_policy: [errors, isProbe] }), [{ status: ERROR }, probe], [{ status: ERROR }, {}]],
  [
    "ottl_condition",
    policy("ottl_condition", { span: ["step.usage.input > 100"], spanevent: ['name == "exception"'] }),
    [{ events: [{ name: "exception" }] }, {}],
    [call(tokens(100, 5)), { events: [{ name: "retry" }] }],
  ],
  ["not", policy("not", { not_sub_policy: errors }), [{}, {}], [{}, { status: ERROR }]],
  ["any signature", policy("signature"), [signed("runaway"), {}], [signed()]],
  [
    "a named signature",
    policy("signature", { names: ["tool_loop"] }),
    [signed("runaway", "tool_loop")],
    [signed("runaway")],
  ],
  [
    "tokens, without an agent's repeated total",
    policy("tokens", { min_tokens: 1000 }),
    [call(tokens(400, 100)), call(tokens(450, 50)), {}],
    [call(tokens(900, 99)), having({ "gen_ai.operation.name": "invoke_agent", ...tokens(900, 99) })],
  ],
  ["cost", policy("cost", { min_cost: 0.8 }), [priced(0.7), priced(0.1), {}], [priced(0.7), priced(0.09), {}]],
])("%s", async (_, tested, kept, dropped) => {
  const sampler = await startSampler({ policies: [tested] });
  const ids = [];
  for (const spans of [kept, dropped]) {
    const trace = newTrace();
    ids.push(trace.id);
    for (const span of spans) await sampler.sendSpans([span === spans.at(-1) ? trace.root(span) : trace.child(span)]);
  }
  await sampler.wait(MINUTE);
  const spans = await sampler.spans();
  expect(spans.map((span) => [span.traceId, policyOf(span)])).toEqual(kept.map(() => [ids[0], tested.name]));
});

test("a keep waits while a drop policy could still veto it", async () => {
  const sampler = await startSampler({ policies: [errors, noProbes] });
  const [probing, failing] = [newTrace(), newTrace()];
  await sampler.sendSpans([probing.child({ status: ERROR }), failing.child({ status: ERROR })]);
  await sampler.wait(5 * SECOND);
  expect(await sampler.spans()).toEqual([]);
  await sampler.sendSpans([probing.root(probe), failing.root()]);
  await sampler.wait(MINUTE);
  await sampler.sendSpans([probing.child({ status: ERROR })]);
  expect((await sampler.spans()).map(({ traceId }) => traceId)).toEqual([failing.id, failing.id]);
});

test("the verdict does not depend on how a trace is cut up, ordered or resent", async () => {
  const leaf = fc.constantFrom(
    errors,
    isProbe,
    chance(50),
    policy("span_count", { min_spans: 3 }),
    policy("span_count", { min_spans: 2, max_spans: 3 }),
    policy("latency", { threshold_ms: 20, upper_threshold_ms: 60 }),
    policy("tokens", { min_tokens: 25 }),
  );
  const term = fc.oneof(
    leaf,
    leaf.map((inner) => policy("not", { not_sub_policy: inner })),
  );
  const terms = fc.array(term, { minLength: 1, maxLength: 2 });
  const top = fc.oneof(
    term,
    terms.map((and_sub_policy) => policy("and", { and_sub_policy })),
    terms.map((drop_sub_policy) => policy("drop", { drop_sub_policy })),
  );
  const span = fc.record(
    {
      status: fc.constantFrom({}, {}, ERROR),
      start: fc.nat(80).map((offset) => T + offset),
      attributes: fc.constantFrom(probe.attributes, call(tokens(10, 0)).attributes),
    },
    { requiredKeys: ["start"] },
  );
  const traces = fc.array(fc.array(span, { minLength: 1, maxLength: 5 }), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(fc.array(top, { minLength: 1, maxLength: 3 }), traces, async (list, shapes) => {
    const settings = { policies: list.map((entry, index) => ({ ...entry, name: `p${index}` })) };
    const spans = traceIds(8).flatMap((id, index) => {
      const trace = newTrace(id);
      return shapes[index].map((shape, place) => (place === 0 ? trace.root(shape) : trace.child(shape)));
    });
    const [whole, scattered] = [await startSampler(settings), await startSampler(settings)];
    await whole.sendSpans(spans);
    for (const one of [...spans, ...spans].sort((a, b) => a.start - b.start)) {
      await scattered.sendSpans([one]);
      await scattered.wait(100, 1);
    }
    const [expected, actual] = await Promise.all(
      [whole, scattered].map(async (sampler) => {
        await sampler.wait(MINUTE, 1);
        return new Set((await sampler.spans()).map(({ spanId }) => spanId));
      }),
    );
    expect(actual).toEqual(expected);
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

test("a trace that chance keeps records its threshold, until a policy keeps it for a reason", async () => {
  const sampler = await startSampler({ policies: [chance(25), errors] });
  await sampler.sendSpans(traceIds(2000).map((id) => newTrace(id).child({ traceState: "vendor=x" })));
  const lucky = await sampler.spans();
  expect(lucky.length / 2000).toBeCloseTo(0.25, 1);
  expect(new Set(lucky.map((span) => `${policyOf(span)} ${span.traceState}`))).toEqual(
    new Set(["chance ot=th:c,vendor=x"]),
  );

  const [failing, presampled] = lucky.map(({ traceId }) => newTrace(traceId));
  await sampler.sendSpans([failing.child({ status: ERROR }), presampled.child({ traceState: "ot=th:8" })]);
  await sampler.sendSpans([failing.root()]);
  expect((await sampler.spans()).slice(lucky.length).map((span) => [policyOf(span), span.traceState])).toEqual([
    ["errors", ""],
    ["chance", "ot=th:e"],
    ["errors", ""],
  ]);
});

test.each([
  ["rate_limiting", policy("rate_limiting", { spans_per_second: 10 }), [20, 10]],
  ["bytes_limiting", policy("bytes_limiting", { bytes_per_second: 5500, burst_capacity: 11_000 }), [10, 5]],
  [
    "composite",
    policy("composite", {
      max_total_spans_per_second: 20,
      policy_order: ["errors", "always_sample"],
      composite_sub_policy: [errors, policy("always_sample")],
      rate_allocation: [{ policy: "errors", percent: 25 }],
    }),
    [15, 15],
  ],
])("%s keeps to its rate", async (_, tested, [first, second]) => {
  const sampler = await startSampler({ decision_wait: "1s", policies: [tested] });
  for (const expected of [first, first + second]) {
    const shape = (index) => ({ name: "x".repeat(1000), status: index % 2 ? ERROR : {} });
    await sampler.sendSpans(Array.from({ length: 100 }, (_, index) => newTrace().root(shape(index))));
    await sampler.wait(SECOND, 1);
    expect(await sampler.spans()).toHaveLength(expected);
  }
});

test("a budget keeps rare services and agents in full, and its thresholds scale counts back", async () => {
  const sampler = await startSampler({ decision_wait: "1s", policies: [policy("budget", { traces_per_second: 40 })] });
  const sources = [
    ["shop", "common", 300],
    ["shop", "rare", 2],
    ["billing", "common", 3],
  ];
  const seconds = 20;
  for (let second = 0; second < seconds; second++) {
    for (const [service, agent, rate] of sources) {
      const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent };
      const name = `${service} ${agent}`;
      const roots = traceIds(rate, `${name} ${second} `).map((id) => newTrace(id).root({ name, attributes }));
      await sampler.sendSpans(roots, { resource: { "service.name": service } });
    }
    await sampler.wait(SECOND, 1);
  }
  const kept = await sampler.spans();
  const from = (source) => kept.filter(({ name }) => name === source);
  const weight = ({ traceState }) => 1 / (1 - Number.parseInt(traceState.slice(6).padEnd(14, "0"), 16) / 2 ** 56);
  expect(kept.length / seconds / 40).toBeGreaterThan(0.85);
  expect(kept.length / seconds / 40).toBeLessThan(1.25);
  expect([from("shop rare").length, from("billing common").length]).toEqual([2 * seconds, 3 * seconds]);
  const estimate = from("shop common").reduce((sum, span) => sum + weight(span), 0);
  expect(Math.abs(estimate / (300 * seconds) - 1)).toBeLessThan(0.15);
});

test("a real agent's loop is kept whole, and its healthy run is not", async () => {
  const sampler = await startSampler({ policies: [policy("signature")] }, { before: { detect: null } });
  const [healthy, loop] = ["agent_healthy", "agent_loop"].map((scenario) =>
    captures.find(({ name }) => name === `openinference-langchain/${scenario}`),
  );
  const everything = await startSampler({ policies: [policy("always_sample")] });
  await everything.send(loop.traces.whole);
  for (const request of [...healthy.traces.requests, ...loop.traces.requests]) await sampler.send(request);
  await sampler.wait(2 * MINUTE, 40);
  expect(await sampler.names()).toEqual(await everything.names());
});

test.each([
  [[errors, errors], /name of its own/],
  [[{ name: "a", type: "status_code" }], /status_code.*missing/],
  [[{ name: "a", type: "latancy" }], /latency/],
  [[policy("and", { and_sub_policy: [noProbes] })], /cannot stand inside/],
  [[policy("numeric_attribute", { key: "n" })], /min_value or max_value/],
  [[policy("string_attribute", { key: "k", values: ["(a"], enabled_regex_matching: true })], /not a valid/],
])("faulty policies are refused: %#", async (policies, message) => {
  await expect(startSampler({ policies })).rejects.toThrow(message);
});
