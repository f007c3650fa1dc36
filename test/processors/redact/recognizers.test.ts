import { defineRecognizer } from "agentcol";
import { expect, test } from "vitest";
import { tracesRequest } from "../../support/otlp.js";
import { HIDDEN, UNTOUCHED } from "./cases.js";
import { shapeOf, startRedact } from "./support.js";

const MARK = /«(\w+)\|(.*?)»/gs;
const plain = (marked) => marked.replace(MARK, "$2");
const expected = (marked) => marked.replace(MARK, "<$1>");
const asciiJson = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

test("each value is hidden whole, and nothing around it", async () => {
  const { redactAll } = await startRedact();
  expect((await redactAll(HIDDEN.map(plain))).map(shapeOf)).toEqual(HIDDEN.map(expected));
});

test("look-alikes stay", async () => {
  const { redactAll } = await startRedact();
  expect(await redactAll(UNTOUCHED)).toEqual(UNTOUCHED);
});

test.each([0, 32])("the same holds inside escaped JSON, with %i MiB of memory", async (memory_mib) => {
  const { redactAll } = await startRedact({ memory_mib });
  const texts = [...HIDDEN.map(plain), ...UNTOUCHED];
  const alone = await redactAll(texts);
  const nested = await redactAll(texts.map((text) => JSON.stringify({ outer: asciiJson({ text }) })));
  expect(nested.map((json) => JSON.parse(JSON.parse(json).outer).text)).toEqual(alone);
});

test("redacting twice changes nothing", async () => {
  const { redactAll } = await startRedact();
  const once = await redactAll(HIDDEN.map(plain));
  expect(await redactAll(once)).toEqual(once);
});

test("spellings of one value share a pseudonym, and other values and other secrets do not", async () => {
  const [ours, theirs] = [
    await startRedact(),
    await startRedact(null, { service: { secret: "another secret, ".repeat(3) } }),
  ];
  const phones = ["+7 916 555-01-42", "8 (916) 555-01-42", "%2B79165550142"];
  expect(new Set(await ours.redactAll(phones)).size).toBe(1);
  const others = [await ours.redact(phones[0]), await ours.redact("+7 916 555-01-43"), await theirs.redact(phones[0])];
  expect(new Set(others).size).toBe(3);
});

test("an attribute's name is context", async () => {
  const { send, spans } = await startRedact({ audit: { attributes: false }, operators: { DEFAULT: "replace" } });
  const kept = {
    "gen_ai.usage.input_tokens": 4155550132,
    "gen_ai.tool.name": "Web Search",
    "server.address": "example.com",
    "session.id": "4155550132",
  };
  const attributes = {
    "db.password": "x y z",
    "user.full_name": "Ann Lee",
    "user.phone": 4155550132,
    passport: { number: "4509123456" },
    "http.request.header.cookie": ["sid=a1b2c3d4e5"],
  };
  await send(tracesRequest([{ attributes: { ...attributes, ...kept } }]));
  expect((await spans())[0].attributes).toEqual({
    ...kept,
    "db.password": "<SECRET>",
    "user.full_name": "<PERSON>",
    "user.phone": "<PHONE_NUMBER>",
    passport: { number: "<RU_PASSPORT>" },
    "http.request.header.cookie": ["<SECRET>"],
  });
});

test("other countries are opt-in", async () => {
  const cases = [
    "«ES_NIF|12345678Z» «ES_NIE|X1234567L» «IT_FISCAL_CODE|RSSMRA85T10A562S» PESEL «PL_PESEL|44051401359»",
    "«FI_PERSONAL_IDENTITY_CODE|131052-308T» «SG_NRIC_FIN|S1234567D» ABN is, I think, «AU_ABN|51 824 753 556»",
    "«IN_AADHAAR|2341 2341 2346», «IN_PAN|ABCPD1234E», «KR_RRN|900101-1234568», «TH_TNIN|1-1017-00207-03-0»",
  ];
  const { redactAll } = await startRedact({ countries: ["es", "it", "pl", "fi", "sg", "au", "in", "kr", "th"] });
  expect((await redactAll(cases.map(plain))).map(shapeOf)).toEqual(cases.map(expected));
  expect(await (await startRedact()).redactAll(cases.map(plain))).toEqual(cases.map(plain));
});

test("users' recognizers take patterns, context, deny lists and keys", async () => {
  const { redactAll } = await startRedact({
    recognizers: [
      {
        name: "badge",
        supported_entity: "BADGE",
        patterns: [{ name: "weak", regex: "\\b\\d{5}\\b", score: 0.01 }],
        context: ["badge"],
      },
      { supported_entity: "PROJECT", deny_list: ["Ёлка", "Blue Moon"], keys: ["codeName"] },
      { supported_entity: "CASE", patterns: [{ regex: "case (?P<value>[a-z]\\d+)" }, { regex: "note:.*" }] },
    ],
  });
  const cases = [
    "😀 badges «BADGE|12345», total 54321",
    '«PROJECT|ёлка» и ёлками, «PROJECT|blue moon» {"code_name":"«PROJECT|Owl»"}',
    "Case «CASE|K42»",
    '["«CASE|note: a»","«CASE|b»"]',
  ];
  expect((await redactAll(cases.map(plain))).map(shapeOf)).toEqual(cases.map(expected));
});

test("a pattern that RE2 cannot run is refused at start", async () => {
  const recognizers = [{ supported_entity: "X", patterns: [{ regex: "(?<=a)b" }] }];
  await expect(startRedact({ recognizers })).rejects.toThrow("not an RE2 pattern");
});

test("a plugin's recognizer that throws still hides its match", async () => {
  const plugin = defineRecognizer({ entity: "ORDER", pattern: "ORD-\\d+", normalize: () => JSON.parse("{") });
  const { redact } = await startRedact(null, { components: [plugin] });
  expect(shapeOf(await redact("see ORD-12"))).toBe("see <ORDER>");
});

test("an allowed value exempts only itself", async () => {
  const { redact } = await startRedact({ allow_list: ["Help@example.com"], allow_patterns: ["10\\..*"] });
  expect(shapeOf(await redact("help@example.com, myhelp@example.com, 10.0.0.1, 110.0.0.1"))).toBe(
    "help@example.com, <EMAIL_ADDRESS>, 10.0.0.1, <IP_ADDRESS>",
  );
});

test("operators go by entity", async () => {
  const { redact } = await startRedact({
    operators: {
      DEFAULT: "replace",
      CREDIT_CARD: { type: "mask", keep_last: 4 },
      IP_ADDRESS: "keep",
      US_SSN: { type: "replace", new_value: "скрыто" },
    },
  });
  expect(await redact('{"a":4111111111111111,"b":"10.0.0.1 536-90-4399 ann@example.com"}')).toBe(
    '{"a":"************1111","b":"10.0.0.1 скрыто <EMAIL_ADDRESS>"}',
  );
});
