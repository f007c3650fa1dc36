import fc from "fast-check";
import { expect, test } from "vitest";
import { config } from "#processors/redact/config.js";
import { Engine } from "#processors/redact/engine.js";
import { Memory } from "#processors/redact/memory.js";
import { startRedact } from "./support.js";

const PLANTED = ["ann@example.com", "4111 1111 1111 1111", "+7 916 555-01-42", "DE89370400440532013000"];
const FRAGMENTS = [
  ...[
    '"',
    "'",
    "\\",
    "\n",
    ":",
    ",",
    "=",
    " ",
    "[",
    "]",
    "{",
    "}",
    "%",
    "@",
    "<",
    ">",
    "ё",
    "😀",
    "\\n",
    "\\u00",
    "%2",
    "|",
  ],
  ...[
    "password",
    "password=",
    "password: ",
    "last_name: ",
    "address: 5 Elm ",
    "Ann",
    "a1",
    "phone",
    "5550132",
    "4111111111111111",
  ],
  ...["://u:", "Bearer ", "cookie: a=", "ssn,dob\n", "<pin>", "12", "-----BEGIN PRIVATE KEY-----"],
];
const noise = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 8 }).map((parts) => parts.join(""));
const text = fc.oneof(
  noise,
  fc.tuple(noise, fc.constantFrom(...PLANTED), noise).map((parts) => parts.join(" ; ")),
);
const key = fc.constantFrom("a", "role", "password", "phone", "last_name", "dob", "cvv", "address", "card");
const { json } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.constantFrom(4111111111111111, -4155550132, 123, 0.5, null, true),
    tie("container"),
    tie("json"),
  ),
  container: fc.oneof(fc.array(tie("value"), { maxLength: 3 }), fc.dictionary(key, tie("value"), { maxKeys: 3 })),
  json: fc
    .tuple(tie("container"), fc.constantFrom(0, 0, 1))
    .map(([value, indent]) => JSON.stringify(value, null, indent)),
}));

const context = { plugins: { recognizers: [] }, deriveKey: () => Buffer.alloc(32) };

test("JSON stays valid and loses what was planted, whatever stands around it", () => {
  const engine = new Engine(config.parse({}), context);
  fc.assert(
    fc.property(json, (original) => {
      const bytes = Buffer.from(original);
      const redacted = String(engine.redact(bytes, 0, bytes.length, engine.labels.none)?.bytes ?? original);
      JSON.parse(redacted);
      expect(PLANTED.filter((value) => redacted.includes(value))).toEqual([]);
    }),
    {
      seed: 1,
      numRuns: Number(process.env.RUNS ?? 3000),
      examples: [['["password\\":"]'], ['["\\\\u00ad",4111111111111111]']],
    },
  );
});

test("any bytes give edits that are in order and in bounds", () => {
  const engine = new Engine(config.parse({}), context);
  const bytes = fc
    .array(
      fc.oneof(
        text.map((part) => Buffer.from(part)),
        fc.uint8Array({ maxLength: 3 }),
      ),
    )
    .map((parts) => Buffer.concat(parts));
  fc.assert(
    fc.property(bytes, (input) => {
      const edits = engine.edits(input, 0, input.length, engine.labels.none);
      expect(edits.map(({ entity }) => entity)).not.toContain("UNREAD");
      const offsets = edits.flatMap(({ start, end }) => [start, end]);
      expect([0, ...offsets, input.length]).toEqual([0, ...offsets, input.length].sort((a, b) => a - b));
    }),
    { seed: 2, numRuns: Number(process.env.RUNS ?? 1000) },
  );
});

test("a growing history is redacted alike with and without memory", async () => {
  const options = { service: { secret: "one secret for both, ".repeat(2) } };
  const messages = fc
    .sample(fc.oneof(json, text), { seed: 3, numRuns: 200 })
    .map((content) => ({ role: "tool", content }));
  const texts = messages.flatMap(({ content }, index) => [
    content,
    JSON.stringify(messages.slice(Math.max(0, index - 9), index + 1)),
  ]);
  const [remembering, forgetting] = [
    await startRedact({ memory_mib: 1 }, options),
    await startRedact({ memory_mib: 0 }, options),
  ];
  const redacted = await remembering.redactAll(texts);
  expect(redacted).toEqual(await forgetting.redactAll(texts));
  for (const history of redacted.filter((_, index) => index % 2)) JSON.parse(history);
});

test.each([8, 159, 160, 999])(
  "memory tells apart texts of %i bytes that share a slot and differ anywhere",
  (length) => {
    const memory = new Memory(1 << 16);
    const recall = (bytes, label = 0) => memory.recall(0, bytes, new DataView(bytes.buffer), 0, length, label);
    const clean = Buffer.alloc(length, "a");
    memory.remember(0, clean, 0, length, 0, null);
    expect([recall(clean), recall(clean, 1)]).toEqual([null, undefined]);
    for (let at = 0; at < length; at++) expect(recall(Buffer.alloc(length, "a").fill("@", at, at + 1))).toBeUndefined();
  },
);
