import { expect, test } from "vitest";
import { encode, logsRequest, tracesRequest } from "../../support/otlp.js";
import { startPipeline } from "../../support/pipeline.js";
import { shapeOf, startRedact } from "./support.js";

const MAIL = "ann@example.com";

test("every string of spans and logs is covered", async () => {
  const { send, bytes } = await startPipeline({ redact: null });
  const attributes = { plain: MAIL, nested: { list: [MAIL] }, [MAIL]: 1, bytes: Buffer.from(MAIL) };
  const around = { resource: attributes, scope: { name: MAIL, attributes } };
  await send(
    tracesRequest(
      [
        {
          name: MAIL,
          traceState: MAIL,
          attributes,
          status: { message: MAIL },
          events: [{ name: MAIL, attributes }],
          links: [{ attributes }],
        },
      ],
      around,
    ),
  );
  await send(logsRequest([{ body: attributes, attributes }], around), "logs");
  await send(
    encode("traces", {
      resourceSpans: [{ schemaUrl: MAIL, scopeSpans: [{ schemaUrl: MAIL, spans: [{ name: "a" }] }] }],
    }),
  );
  for (const signal of ["traces", "logs"]) {
    const out = String(await bytes(signal));
    expect([out.includes(MAIL), out.includes("<EMAIL_ADDRESS:")]).toEqual([false, true]);
  }
});

test("JSON stays valid, and each spelling of a value gets the same pseudonym", async () => {
  const { send, spans } = await startPipeline({ redact: null });
  const inner = String.raw`{"card":4111111111111111,"note":"line\n4111 1111 1111 1111 12/29","mail":"ann\u0040example.com"}`;
  await send(tracesRequest([{ attributes: { json: JSON.stringify({ inner }), mail: "ANN%40example.com" } }]));
  const [{ attributes }] = await spans();
  const { card, note, mail } = JSON.parse(JSON.parse(attributes.json).inner);
  expect([card, note, mail]).toEqual([
    expect.stringMatching(/^<CREDIT_CARD:[\da-f]{12}>$/),
    `line\n${card} 12/29`,
    attributes.mail,
  ]);
});

test("numbers in lists, and with a fraction of zero, become strings at their own depth", async () => {
  const { redact } = await startRedact();
  const inner =
    '{"list": [1, 4111111111111111], "frame": 4111111111111111.0, "say": "cards: 4111111111111111, thanks"}';
  expect(JSON.parse(JSON.parse(shapeOf(await redact(JSON.stringify([inner]))))[0])).toEqual({
    list: [1, "<CREDIT_CARD>"],
    frame: "<CREDIT_CARD>",
    say: "cards: <CREDIT_CARD>, thanks",
  });
});

test.each([
  ["text", (text) => text, (chunk) => chunk],
  ["JSON", (content) => JSON.stringify({ id: "c", delta: { content } }), (chunk) => JSON.parse(chunk).delta.content],
])("a value is found across streamed chunks of %s", async (_, wrap, unwrap) => {
  const { send, spans, redact } = await startRedact();
  const parts = ["Пишите an", "n@exam", "ple.com, SSN", " 536", "904399", "."];
  await send(tracesRequest([{ events: parts.map((part) => ({ name: "chunk", attributes: { value: wrap(part) } })) }]));
  const chunks = (await spans())[0].events.map(({ attributes }) => unwrap(attributes.value));
  expect(chunks.map(shapeOf)).toEqual(["Пишите <EMAIL_ADDRESS>", "", ", SSN", " <US_SSN>", "", "."]);
  expect(chunks.join("")).toBe(await redact(parts.join("")));
});

test("the audit trail counts by entity and names the field, never the value", async () => {
  const { send, spans, metrics, log } = await startRedact({ audit: { log: true } });
  const span = { spanId: "00000000000000aa", attributes: { to: `${MAIL} ${MAIL}`, [MAIL]: "536-90-4399" } };
  await send(tracesRequest([span, span, {}]));
  const counts = { "agentcol.redacted.EMAIL_ADDRESS": 3, "agentcol.redacted.US_SSN": 1 };
  expect((await spans()).map(({ attributes }) => attributes)).toEqual([
    expect.objectContaining(counts),
    expect.objectContaining(counts),
    {},
  ]);
  expect(await metrics()).toContain('agentcol_redactions_total{processor="redact",entity="EMAIL_ADDRESS"} 6');
  const line = JSON.parse(log.find((line) => line.includes('"redacted"')));
  expect([line.span_id, line.redacted[0]]).toEqual([
    span.spanId,
    { field: "to", entities: ["EMAIL_ADDRESS", "EMAIL_ADDRESS"] },
  ]);
  expect(log.join()).not.toMatch(/ann@|536-90/);
});
