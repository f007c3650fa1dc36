import { defineProcessor, z } from "agentcol";
import { expect, test } from "vitest";
import { otlpReceiver, startBinary } from "../../support/binary.js";
import { httpBackend, post } from "../../support/network.js";
import { logsRequest, tracesRequest } from "../../support/otlp.js";
import { shapeOf, startRedact } from "./support.js";
import { folderWith, POISON, toyModelFiles } from "./toy-model.js";

async function startNer(ner = {}, options = {}) {
  const pipeline = await startRedact({ ner: { model: folderWith(toyModelFiles()), ...ner } }, options);
  async function redactAll(texts) {
    const before = (await pipeline.spans()).length;
    await pipeline.send(tracesRequest(texts.map((text) => ({ attributes: { text } }))));
    await expect.poll(pipeline.spans).toHaveLength(before + texts.length);
    return (await pipeline.spans()).slice(before).map(({ attributes }) => shapeOf(attributes.text));
  }
  return { ...pipeline, redactAll };
}

test("names are hidden as whole words, past emoji and inside escaped JSON, beside what patterns find", async () => {
  const { redactAll, send, logRecords } = await startNer();
  const cases = {
    "🙏🙏 ask Harriet Quillfeather of Acme in Leeds, ann@example.com":
      "🙏🙏 ask <PERSON> of Acme in <LOCATION>, <EMAIL_ADDRESS>",
    '{"a":"{\\"Harriet\\":\\"\\\\ud83d\\\\ude00 hi\\\\nHarriet\\"}"}':
      '{"a":"{\\"Harriet\\":\\"\\\\ud83d\\\\ude00 hi\\\\n<PERSON>\\"}"}',
    "send it to 12 Park Row, Leeds 4021 today": "send it to <LOCATION> today",
    "Позвоните Анне Сергеевне Вересковой или Кречетову А. С. завтра": "Позвоните <PERSON> или <PERSON> завтра",
  };
  expect(await redactAll(Object.keys(cases))).toEqual(Object.values(cases));
  await send(logsRequest([{ body: { content: "Harriet" } }]), "logs");
  await expect.poll(async () => (await logRecords()).map(({ body }) => shapeOf(body.content))).toEqual(["<PERSON>"]);
});

test("a name is found at every place of a text longer than the model's window", async () => {
  const { redactAll } = await startNer();
  const around = (name) => [
    ...Array.from({ length: 70 }, (_, at) => `${"so ".repeat(at)}${name}${" so".repeat(70 - at)}`),
    `${"so ".repeat(4000)}${name}`,
  ];
  expect(await redactAll(around("Harriet Quillfeather"))).toEqual(around("<PERSON>"));
});

test("a name is found across streamed chunks", async () => {
  const { send, spans } = await startNer();
  const events = ["I met Har", "riet on the way"].map((text) => ({ name: "chunk", attributes: { text } }));
  await send(tracesRequest([{ events }]));
  await expect.poll(spans).toHaveLength(1);
  expect((await spans())[0].events.map(({ attributes }) => shapeOf(attributes.text))).toEqual([
    "I met <PERSON>",
    " on the way",
  ]);
});

test("labels can be mapped and left", async () => {
  const { redactAll } = await startNer({ labels: { ORG: "ORGANIZATION", LOC: null } });
  expect(await redactAll(["Acme of Leeds"])).toEqual(["<ORGANIZATION> of Leeds"]);
});

test("history that is sent again is not read again", async () => {
  const { redactAll, metrics } = await startNer();
  const messages = ["I am Harriet", "Hello there"].map((content) => ({ role: "user", content }));
  await redactAll([JSON.stringify(messages.slice(0, 1))]);
  await redactAll([JSON.stringify(messages)]);
  expect(await metrics()).toContain('outcome="read"} 23');
});

test("text that the model fails on is masked, and the model recovers", async () => {
  const { redactAll, log } = await startNer();
  expect(await redactAll([JSON.stringify({ a: `${POISON} for "Harriet" now`, n: 1 })])).toEqual([
    '{"a":"<UNREAD> \\"<UNREAD>\\" <UNREAD>","n":1}',
  ]);
  expect(log.join()).toContain("the model failed");
  expect(log.join()).not.toContain("Harriet");
  expect(await redactAll(["hello Harriet"])).toEqual(["hello <PERSON>"]);
});

test.each([
  [{ "model.onnx": "not a model" }, {}, "did not load"],
  [{ "config.json": "{}" }, {}, "no id2label"],
  [{ "config.json": '{"id2label":{"0":"O"}}' }, {}, "does not give 1 float32 scores"],
  [{}, { file: "other.onnx" }, "has no other.onnx: it has model.onnx"],
  [{}, { sha256: "0".repeat(64) }, "SHA-256"],
])("a model that will not load stops start-up: %j %j", async (files, ner, message) => {
  await expect(startNer({ model: folderWith({ ...toyModelFiles(), ...files }), ...ner })).rejects.toThrow(message);
});

test("a batch that cannot go on waits in the store, through a restart", async () => {
  const service = { storage: { type: "disk", directory: folderWith() } };
  const start = (traces) => {
    const gate = defineProcessor({ type: "gate", config: z.strictObject({}), create: () => ({ traces }) });
    const processors = { redact: { ner: { model: folderWith(toyModelFiles()) } }, gate: null };
    const pipelines = { traces: { receivers: ["in"], processors: ["redact", "gate"], exporters: ["out"] } };
    return startRedact(null, { components: [gate], config: { processors }, service: { ...service, pipelines } });
  };
  const first = await start(() => Promise.reject(new Error("closed")));
  await first.send(tracesRequest([{ attributes: { text: "hello Harriet" } }]));
  await expect.poll(() => first.log.join()).toContain("waits to be sent on");
  await first.collector.stop();

  const second = await start((batch) => batch);
  await second.wait(1000, 1);
  expect((await second.spans()).map(({ attributes }) => shapeOf(attributes.text))).toEqual(["hello <PERSON>"]);
});

test("the binary runs the model, and stops cleanly", async () => {
  const [receiver, backend] = [await otlpReceiver(), await httpBackend()];
  const run = await startBinary({
    receivers: { otlp: receiver.config },
    processors: { redact: { ner: { model: folderWith(toyModelFiles()) } } },
    exporters: { otlp_http: { endpoint: backend.url } },
    service: { pipelines: { traces: { receivers: ["otlp"], processors: ["redact"], exporters: ["otlp_http"] } } },
  });
  await post(receiver.url, "traces", tracesRequest([{ attributes: { text: "hello Harriet" } }]));
  await expect
    .poll(() => backend.spans().map(({ attributes }) => shapeOf(attributes.text)))
    .toEqual(["hello <PERSON>"]);
  expect(await run.stop()).toBe(0);
});
