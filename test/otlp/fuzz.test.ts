/** Seeded mutations of real requests. Set AGENTCOL_FUZZ_RUNS and AGENTCOL_FUZZ_SEED for a longer search. */
import { Batch, fromJson, MalformedError, TooLargeError, toJson } from "agentcol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tracesObject } from "../support/arbitraries.js";
import { damageBytes, damageFields, damageJson, seededRandom } from "../support/mutations.js";
import { decode, encode, keyValues, logsRequest, REQUEST_TYPES } from "../support/otlp.js";

const RUNS = Number(process.env.AGENTCOL_FUZZ_RUNS ?? 400);
const SEED = Number(process.env.AGENTCOL_FUZZ_SEED ?? 1);

const attributes = { text: "héllo", flag: true, int: -5, double: 0.5, list: [1, "a", null], map: { k: Buffer.of(1) } };
const ids = { traceId: "ab".repeat(16), spanId: "cd".repeat(8) };
const point = {
  timeUnixNano: "1800000000000000000",
  attributes: keyValues({ a: 1 }),
  exemplars: [{ asDouble: 1.5, traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1) }],
};
const metrics = [
  { name: "gauge", gauge: { dataPoints: [{ ...point, asInt: "-7" }] } },
  { name: "sum", sum: { isMonotonic: true, aggregationTemporality: 2, dataPoints: [{ ...point, asDouble: 2 }] } },
  { histogram: { dataPoints: [{ ...point, count: 3, sum: 4, bucketCounts: [1, 2], explicitBounds: [0.5] }] } },
  { exponentialHistogram: { dataPoints: [{ ...point, scale: -2, positive: { offset: -1, bucketCounts: [1, 300] } }] } },
  { summary: { dataPoints: [{ count: 2, quantileValues: [{ quantile: 0.5, value: 1 }] }] } },
];
const SEEDS = {
  traces: fc
    .sample(tracesObject, { seed: SEED, numRuns: 60 })
    .map((request) => encode("traces", request))
    .sort((a, b) => a.length - b.length)
    .slice(0, 5),
  logs: [logsRequest([{ ...ids, body: attributes, severityNumber: 9, flags: 1, eventName: "e" }, { attributes }])],
  metrics: metrics.map((metric) => encode("metrics", { resourceMetrics: [{ scopeMetrics: [{ metrics: [metric] }] }] })),
};

/** The items as protobufjs reads them, each with its resource and scope. */
function itemsIn(signal, bytes) {
  const split = (message) => {
    const key = Object.keys(message).find((name) => /^(resource.+|scope.+|spans|logRecords|metrics)$/.test(name));
    const { [key]: contents, ...header } = message;
    return [header, contents];
  };
  return split(decode(signal, bytes))[1]
    .map(split)
    .flatMap(([resource, scopes]) =>
      scopes.map(split).flatMap(([scope, items]) => items.map((item) => ({ resource, scope, item }))),
    );
}

/** Reads every field of a view, as processors may. */
function readAll(view) {
  view.attributes?.toObject();
  for (let type = Object.getPrototypeOf(view); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(type))) {
      const value = get?.call(view);
      if (["events", "links", "status", "resource", "scope"].includes(name)) [value].flat().forEach(readAll);
    }
  }
}

/** Returns whether the request was accepted. Whatever is accepted must read the same by every way out. */
function survives(signal, toProtobuf) {
  let batch;
  try {
    batch = Batch.decode(signal, toProtobuf());
  } catch (error) {
    if (error instanceof MalformedError || error instanceof TooLargeError) return false;
    throw error;
  }
  const expected = itemsIn(signal, batch.encode());
  expect([batch.count, batch.items.length]).toEqual([expected.length, expected.length]);
  batch.items.forEach(readAll);
  const same = (bytes) => expect(JSON.stringify(itemsIn(signal, bytes))).toBe(JSON.stringify(expected));
  same(batch.with(batch.items).encode());
  same(batch.fork().withoutUnknownFields().encode());
  REQUEST_TYPES[signal].decode(fromJson(signal, toJson(batch)));
  for (const item of batch) item.attributes?.set("added", 1);
  expect(itemsIn(signal, batch.encode())).toHaveLength(expected.length);
  return true;
}

const KINDS = [
  ["damaged bytes", damageBytes, (_, bytes) => bytes],
  ["damaged fields", damageFields, (_, bytes) => bytes],
  ["damaged JSON", damageJson, fromJson],
];

test.each(Object.keys(SEEDS).flatMap((signal) => KINDS.map((kind) => [signal, ...kind])))(
  "%s with %s are refused cleanly, or read back by protobufjs",
  { timeout: 60_000 + 10 * RUNS },
  (signal, _, damage, convert) => {
    const random = seededRandom(SEED);
    const asJson = (bytes) => Buffer.from(toJson(Batch.decode(signal, bytes)));
    const seeds = convert === fromJson ? SEEDS[signal].map(asJson) : SEEDS[signal];
    let accepted = 0;
    for (let run = 0; run < RUNS; run++) {
      let input = random.pick(seeds);
      for (let rounds = 1 + random.below(3); rounds > 0; rounds--) input = damage(input, random);
      try {
        if (survives(signal, () => convert(signal, input))) accepted++;
      } catch (cause) {
        throw new Error(`run ${run} failed on ${input.toString(convert === fromJson ? "utf8" : "base64")}`, { cause });
      }
    }
    // Mutations that are all refused, or all harmless, would show little.
    expect(accepted / RUNS).toBeGreaterThan(0.03);
    expect(accepted / RUNS).toBeLessThan(0.97);
  },
);
