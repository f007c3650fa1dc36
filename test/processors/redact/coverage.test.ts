import { expect, test } from "vitest";
import { logsRequest, tracesRequest } from "../../support/otlp.js";
import { startPipeline } from "../../support/pipeline.js";

const MAIL = "ann@example.com";

test("every string of spans and logs is covered", async () => {
  const { send, bytes } = await startPipeline({ redact: null });
  const attributes = { plain: MAIL, nested: { list: [MAIL] }, [MAIL]: 1 };
  const around = { resource: attributes, scope: { name: MAIL, attributes } };
  await send(
    tracesRequest(
      [
        {
          name: MAIL,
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
