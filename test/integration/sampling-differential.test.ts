/** Both samplers, given the same configs and traffic as the Go Collector's. */
import { beforeAll, expect, test } from "vitest";
import { seededRandom } from "../support/mutations.js";
import { buildOtelcol, runBoth } from "../support/otelcol.js";
import { logsRequest, tracesRequest } from "../support/otlp.js";
import { chance, errors, isProbe, newTrace, noProbes, policy, traceIds } from "../support/sampling.js";

beforeAll(() => buildOtelcol());

const T = 1_800_000_000_000;
const { pick, below } = seededRandom(6);
const rarely = (...values) => (below(3) === 0 ? pick(values) : undefined);
const someAttributes = () => ({
  "url.path": rarely("/healthz", "/orders", "", 7),
  tokens: rarely(0, -3, 50, 100, 101, 2n ** 62n, 75.5, "60"),
  cached: rarely(true, false, "true"),
});
const STATES = [
  ...["tier=gold", "a=b, tier=gold", "tier=silver", "not a state", "ot=th:8", "ot=th:c;x:y,a=b", "ot=th:zz", "ot=th:0"],
  ...["ot=rv:f0000000000000", "ot=rv:10000000000000;th:4", "ot=rv:f1234567890abc;th:e666", "ot=rv:1"],
];

/** Each trace comes in two requests, from two services, with its root last. */
const spanRequests = traceIds(200).flatMap((id) => {
  const trace = newTrace(id);
  const shape = (start) => ({
    start,
    end: start + pick([1, 99, 100, 101, 900]),
    status: { code: rarely(1, 2) },
    flags: rarely(1, 0x100),
    traceState: rarely(...STATES),
    events: rarely([{ name: "exception" }], [{ name: "retry" }]),
    attributes: {
      ...someAttributes(),
      "sampling.priority": below(4) ? undefined : pick([0, 1, -1, "0", "2", 0.5, "x"]),
    },
  });
  const children = Array.from({ length: 1 + below(3) }, () => trace.child(shape(T + below(3))));
  const resource = { "service.name": pick(["shop", "search"]), ...rarely(someAttributes()) };
  return [tracesRequest(children, { resource }), tracesRequest([trace.root(shape(T))])];
});

const logs = logsRequest(
  traceIds(600, "logs").map((id, body) => ({
    body,
    traceId: below(4) ? id : "",
    attributes: {
      user: pick([`user-${body}`, body, body + 0.5, Buffer.from(id), undefined]),
      share: rarely(0, 1, 50, 99.5, 100, 200, "50"),
      "sampling.threshold": below(2) ? undefined : rarely("8", "c", "zz"),
      "sampling.randomness": below(2) ? undefined : rarely("f0000000000000", "10000000000000", "1"),
    },
  })),
);

/** Runs each variant as a processor in pipelines of its own, and expects the same `view` of what comes out. */
async function compare(type, variants, signals, view) {
  const outputs = variants.map((_, index) => `v${index}`);
  const pipelines = signals.flatMap((signal) =>
    outputs.map((name) => [
      `${signal}/${name}`,
      { receivers: ["otlp"], processors: [`${type}/${name}`], exporters: [`otlp_http/${name}`] },
    ]),
  );
  const config = {
    processors: Object.fromEntries(variants.map((variant, index) => [`${type}/${outputs[index]}`, variant])),
    service: { pipelines: Object.fromEntries(pipelines) },
  };
  const requests = [Buffer.concat(spanRequests.filter((_, at) => at % 2 === 0))];
  requests.push(Buffer.concat(spanRequests.filter((_, at) => at % 2 === 1)));
  if (signals.includes("logs")) requests.push({ signal: "logs", body: logs });
  const { ours, theirs } = await runBoth(config, requests, { outputs, ourService: { storage: { type: "memory" } } });
  return outputs.map((name, index) => {
    const expected = view(theirs[name], variants[index]);
    expect.soft(view(ours[name], variants[index]), JSON.stringify(variants[index])).toEqual(expected);
    return expected.length;
  });
}

test("tail_sampling keeps the same spans", async () => {
  const tokens = (block) => policy("numeric_attribute", { key: "tokens", ...block });
  const path = (block) => policy("string_attribute", { key: "url.path", ...block });
  const not = (not_sub_policy) => policy("not", { not_sub_policy });
  const failing = { span: ['Len(attributes["missing"]) > 0'] };
  const policies = [
    [errors],
    [policy("status_code", { status_codes: ["OK", "ERROR"] })],
    [policy("trace_flags")],
    [policy("trace_state", { key: "tier", values: ["gold"] })],
    [policy("latency", { threshold_ms: 100 })],
    [policy("span_count", { min_spans: 3 })],
    [policy("span_count", { min_spans: 2, max_spans: 3 })],
    [chance(10)],
    [policy("probabilistic", { sampling_percentage: 66.6, hash_salt: "pepper" })],
    [path({ values: ["/orders", ""] })],
    [path({ values: ["^/h", "^$"], enabled_regex_matching: true })],
    [path({ values: ["/healthz"], invert_match: true })],
    [path({ values: ["/healthz"], invert_match: true }), errors],
    [policy("string_attribute", { key: "service.name", values: ["shop"] })],
    [tokens({ min_value: 50, max_value: 100 })],
    [tokens({ min_value: 101 })],
    [tokens({ max_value: 10 })],
    [tokens({ min_value: 50, invert_match: true })],
    [policy("boolean_attribute", { key: "cached", value: true })],
    [policy("boolean_attribute", { key: "cached", value: false, invert_match: true })],
    [
      policy("ottl_condition", {
        error_mode: "ignore",
        span: ['attributes["tokens"] == 50'],
        spanevent: ['name == "exception"'],
      }),
    ],
    [not(policy("ottl_condition", { ...failing, error_mode: "propagate" })), errors],
    [policy("and", { and_sub_policy: [errors, not(isProbe), chance(70)] })],
    [errors, chance(30), noProbes],
    [policy("always_sample"), policy("drop", { drop_sub_policy: [not(errors), chance(50)] })],
    [policy("and", { and_sub_policy: [errors, policy("rate_limiting", { spans_per_second: 100_000 })] })],
    [policy("and", { and_sub_policy: [isProbe, policy("bytes_limiting", { bytes_per_second: 10_000_000 })] })],
    [
      policy("composite", {
        max_total_spans_per_second: 100_000,
        policy_order: [isProbe.name, errors.name],
        composite_sub_policy: [errors, isProbe],
        rate_allocation: [{ policy: errors.name, percent: 50 }],
      }),
    ],
  ];
  // Both decide what is left when they stop, so no verdict hangs on a timer.
  const variants = policies.map((list) => ({ decision_wait: "5m", policies: list }));
  const view = (backend) =>
    backend
      .spans()
      .map(({ spanId }) => spanId)
      .sort();
  const counts = await compare("tail_sampling", variants, ["traces"], view);
  expect(Math.min(...counts)).toBeGreaterThan(0);
});

test("probabilistic_sampler keeps the same spans and log records, and marks them alike", async () => {
  const variants = ["hash_seed", "proportional", "equalizing"].flatMap((mode) => [
    { mode, sampling_percentage: 0 },
    { mode, sampling_percentage: 15.3, hash_seed: 22, sampling_priority: "share" },
    { mode, sampling_percentage: 50, fail_closed: false, from_attribute: "user" },
    { mode, sampling_percentage: 99.9, sampling_precision: 2, attribute_source: "record", from_attribute: "user" },
    { mode, sampling_percentage: 100 },
  ]);
  // At 0% the Collector overwrites a malformed tracestate, which we always leave alone.
  const view = (backend, { sampling_percentage }) =>
    [
      ...backend.spans().map(({ spanId, traceState }) => `${spanId} ${sampling_percentage > 0 && traceState}`),
      ...backend.logRecords().map(({ body, attributes }) => `${body} ${Object.entries(attributes).sort()}`),
    ].sort();
  const counts = await compare("probabilistic_sampler", variants, ["traces", "logs"], view);
  expect(Math.min(...counts)).toBeGreaterThan(0);
});
