import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { startPipeline } from "../support/pipeline.js";

const model = join(import.meta.dirname, "../../.cache/models/bert-base-NER");

beforeAll(() => void execFileSync(join(import.meta.dirname, "../peers/presidio/install.sh"), ["model"]));

test("with dslim/bert-base-NER, no word of a planted name survives in any capture", async () => {
  const { send, bytes, metrics, spans, logRecords } = await startPipeline({ redact: { ner: { model } } });
  const planted = captures.filter(({ name }) => name.includes("pii"));
  for (const { traces, logs } of planted) {
    for (const request of traces.requests) await send(request);
    for (const request of logs?.requests ?? []) await send(request, "logs");
  }
  await expect
    .poll(metrics, { timeout: 240_000, interval: 500 })
    .toContain('agentcol_redact_ner_waiting_bytes{processor="redact"} 0\n');

  expect((await spans()).length).toBe(planted.reduce((sum, { span_count }) => sum + span_count, 0));
  expect((await logRecords()).length).toBeGreaterThan(0);
  const text = `${await bytes("traces")}${await bytes("logs")}`;
  const values = planted.flatMap(({ truth }) => [...truth.pii, ...(truth.pii_in_logs ?? [])]);
  const spellings = values.flatMap(({ type, value, escaped_spellings }) =>
    [value, ...escaped_spellings].flatMap((spelling) => (type === "name" ? spelling.split(" ") : spelling)),
  );
  expect([...new Set(spellings)].filter((spelling) => text.includes(spelling))).toEqual([]);
  expect(planted.flatMap(({ truth }) => truth.not_pii).filter((value) => !text.includes(value))).toEqual([]);
  expect(text).not.toContain("<UNREAD");
});
