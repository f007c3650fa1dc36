import fc from "fast-check";
import { expect, test } from "vitest";
import { assign, decodeClaim, encodeClaim } from "#src/receivers/kafka/assignor.js";
import { Progress } from "#src/receivers/kafka/progress.js";

const TOPICS = ["spans", "logs"];
const name = ({ topic, partition }) => `${topic}:${partition}`;
const partitionsOf = (count, topics = TOPICS) =>
  topics.flatMap((topic) => Array.from({ length: count }, (_, partition) => ({ topic, partition })));

function round(members, before, partitions) {
  const claim = (member) =>
    decodeClaim(encodeClaim({ topics: TOPICS, owned: before.get(member) ?? [], generation: 1 }));
  const after = assign(new Map(members.map((member) => [member, claim(member)])), partitions);
  for (const [member, own] of after) {
    const others = members.filter((other) => other !== member).flatMap((other) => before.get(other) ?? []);
    expect(own.map(name).filter((key) => others.map(name).includes(key))).toEqual([]);
  }
  return after;
}

test("as members come and go, two rounds share all evenly, and never hand on a partition that is being read", () => {
  const fleets = fc.array(fc.subarray([..."abcdef"], { minLength: 1 }), { maxLength: 6 });
  const property = fc.property(fc.integer({ min: 1, max: 20 }), fleets, (count, history) => {
    const partitions = partitionsOf(count);
    let shares = new Map();
    for (const members of history) {
      shares = round(members, round(members, shares, partitions), partitions);
      expect([...shares.values()].flat().map(name).sort()).toEqual(partitions.map(name).sort());
      const numbers = (own, topic) => own.filter((each) => each.topic === topic).map(({ partition }) => partition);
      for (const own of shares.values()) {
        expect(numbers(own, "logs")).toEqual(numbers(own, "spans"));
        expect(Math.abs(own.length / 2 - count / members.length)).toBeLessThan(1);
      }
    }
  });
  fc.assert(property, { seed: 8 });
});

test("going from two members to three moves a third", () => {
  const partitions = partitionsOf(12);
  const two = round(["a", "b"], new Map(), partitions);
  const first = round(["a", "b", "c"], two, partitions);
  expect([...first.values()].flat()).toHaveLength(16);
});

test("a topic goes only to members that read it, and the later of two claims holds", () => {
  const [spans, logs] = partitionsOf(1);
  const claims = new Map([
    ["stale", { topics: ["spans"], owned: [spans], generation: 1 }],
    ["current", { topics: TOPICS, owned: [spans], generation: 2 }],
  ]);
  expect(Object.fromEntries(assign(claims, [spans, logs]))).toEqual({ stale: [], current: [spans, logs] });
});

test("only the prefix that is safe may be committed", () => {
  const property = fc.property(fc.shuffledSubarray([0, 1, 2, 3, 4, 5]), (order) => {
    const progress = new Progress(100);
    const marks = [1, 2, 3, 4, 5, 6].map((range) => progress.track(100 + 10 * range));
    for (const index of order) marks[index]();
    const firstOpen = [0, 1, 2, 3, 4, 5, 6].find((index) => !order.includes(index));
    expect([progress.offset, progress.settled]).toEqual([100 + 10 * firstOpen, order.length === 6]);
  });
  fc.assert(property, { seed: 8 });
});
