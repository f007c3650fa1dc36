import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";

const HOUR = 3_600_000;

/**
 * What every `SharedState` must do. `open` gives two views of one state, as two replicas would have,
 * and `pass` lets some milliseconds go by.
 */
export function sharedStateCases(open) {
  test("a value that one sets, the other gets", async () => {
    const [{ one, other }, key] = [await open(), randomUUID()];
    expect(await other.get(key)).toBeUndefined();
    await one.set(key, "keep", HOUR);
    expect(await other.get(key)).toBe("keep");
    await other.set(key, "", HOUR);
    expect(await one.get(key)).toBe("");
  });

  test("of simultaneous claims one holds, for all", async () => {
    const [{ one, other }, key] = [await open(), randomUUID()];
    const held = await Promise.all([one, other, one].map((state, index) => state.claim(key, `claim ${index}`, HOUR)));
    expect(new Set([...held, await one.get(key), await other.get(key)]).size).toBe(1);
    expect(held[0]).toMatch(/^claim [01]$/);
  });

  test("a tally sums each member's greatest amounts, in any order and with repeats", async () => {
    const { one, other } = await open();
    const amount = fc.oneof(
      fc.nat(2 ** 31),
      fc.nat(4000).map((eighths) => eighths / 8),
    );
    const report = fc.tuple(fc.constantFrom("a", "b", "sums", "ключ"), fc.tuple(amount, amount), fc.boolean());
    const property = fc.asyncProperty(fc.array(report, { maxLength: 12 }), async (reports) => {
      const key = randomUUID();
      for (const [member, amounts, first] of [...reports, ...reports])
        await (first ? one : other).tally(key, member, amounts, HOUR);
      const greatest = (name, index) =>
        Math.max(0, ...reports.filter(([member]) => member === name).map(([, amounts]) => amounts[index]));
      const sum = (index) => ["a", "b", "sums", "ключ"].reduce((total, name) => total + greatest(name, index), 0);
      expect(await one.tally(key, "reader", [0, 0], HOUR)).toEqual([sum(0), sum(1)]);
    });
    await fc.assert(property, { numRuns: 25, seed: 8 });
  });

  test("a tally keeps small costs and large counts exactly", async () => {
    const { one } = await open();
    expect(await one.tally(randomUUID(), "a", [1.23456789e-7, 2 ** 52 + 1], HOUR)).toEqual([
      1.23456789e-7,
      2 ** 52 + 1,
    ]);
  });

  test("a sample holds the newest members, each once and in its first place", async () => {
    const [{ one, other }, key] = [await open(), randomUUID()];
    await one.sample(key, "a", "1", 3, HOUR);
    await other.sample(key, "b", "2", 3, HOUR);
    expect(await one.sample(key, "a", "changed", 3, HOUR)).toEqual(["changed", "2"]);
    await one.sample(key, "c", "3", 3, HOUR);
    expect(await other.sample(key, "d", "4", 3, HOUR)).toEqual(["2", "3", "4"]);
  });

  test("every kind of key expires", async () => {
    const [{ one, other, pass }, key] = [await open(), randomUUID()];
    const ttl = 50.5;
    await one.set(`${key}s`, "old", ttl);
    await one.claim(`${key}c`, "old", ttl);
    await one.tally(`${key}t`, "a", [5], ttl);
    await one.sample(`${key}m`, "a", "old", 9, ttl);
    await pass(3 * ttl);
    expect(await one.get(`${key}s`)).toBeUndefined();
    expect(await other.claim(`${key}c`, "new", HOUR)).toBe("new");
    expect(await other.tally(`${key}t`, "b", [1], HOUR)).toEqual([1]);
    expect(await other.sample(`${key}m`, "b", "new", 9, HOUR)).toEqual(["new"]);
    expect([one.degraded, other.degraded]).toEqual([false, false]);
  });
}
