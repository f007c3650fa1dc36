import { expect, test } from "vitest";
import { captures } from "../../support/captures.js";
import { logRecordsOf, spansOf } from "../../support/otlp.js";
import { startPipeline } from "../../support/pipeline.js";

const isJson = (text) => {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
};

/** How many strings hold JSON, at any depth. */
function countJson(value) {
  if (typeof value === "string") return isJson(value) ? 1 + countJson(JSON.parse(value)) : 0;
  return value instanceof Object ? Object.values(value).reduce((sum, part) => sum + countJson(part), 0) : 0;
}

test.each(captures)("$name loses its identifiers and nothing else", async ({ name, traces, logs, truth }) => {
  const { send, bytes } = await startPipeline({ redact: { memory_mib: 1 } });
  for (const request of traces.requests) await send(request);
  for (const request of logs?.requests ?? []) await send(request, "logs");
  const sent = [traces.whole, logs?.whole ?? Buffer.alloc(0)];
  const exported = [await bytes("traces"), await bytes("logs")];
  const [before, after] = [sent, exported].map(([spans, records]) => [spansOf(spans), logRecordsOf(records)]);

  if (!name.includes("pii")) expect(after).toEqual(before);
  const planted = [...truth.pii, ...(truth.pii_in_logs ?? [])];
  const text = Buffer.concat(exported).toString();
  const spellings = planted
    .filter(({ type }) => type !== "name")
    .flatMap(({ value, escaped_spellings }) => [value, ...escaped_spellings]);
  expect(spellings.filter((spelling) => text.includes(spelling))).toEqual([]);
  const count = (text, value) => text.split(value).length - 1;
  for (const value of truth.not_pii)
    expect(count(text, value), value).toBe(count(Buffer.concat(sent).toString(), value));
  expect(countJson(after)).toBe(countJson(before));
});
