import { Batch, cut, Double, fromJson, toJson } from "agentcol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { key, text, tracesObject, value } from "../support/arbitraries.js";
import { anyValue, decode, encode, plainValue, spansOf, tracesRequest } from "../support/otlp.js";

const oracleSpans = (request) =>
  request.resourceSpans.flatMap((outer) =>
    outer.scopeSpans.flatMap((inner) => inner.spans.map((span) => ({ span, outer, inner }))),
  );

function setOnList(list, name, to) {
  const first = list.findIndex((entry) => entry.key === name);
  const entry = { key: name, value: anyValue(to) };
  return first < 0
    ? [...list, entry]
    : list.flatMap((other, index) => (index === first ? [entry] : other.key === name ? [] : [other]));
}

/** Each edit, once on a view and once on the decoded object. */
const EDITS = {
  rename: [
    (span, { text }) => Object.assign(span, { name: text }),
    ({ span }, { text }) => Object.assign(span, { name: text }),
  ],
  time: [
    (span) => Object.assign(span, { endTime: 2n ** 63n + 5n }),
    ({ span }) => Object.assign(span, { endTimeUnixNano: String(2n ** 63n + 5n) }),
  ],
  status: [
    (span, { text }) => Object.assign(span.status, { message: text }),
    ({ span }, { text }) => Object.assign(span, { status: { ...span.status, message: text } }),
  ],
  set: [
    (span, edit) => span.attributes.set(edit.key, edit.value),
    ({ span }, edit) => Object.assign(span, { attributes: setOnList(span.attributes, edit.key, edit.value) }),
  ],
  delete: [
    (span, edit) => span.attributes.delete(edit.key),
    ({ span }, edit) => Object.assign(span, { attributes: span.attributes.filter(({ key }) => key !== edit.key) }),
  ],
  resource: [
    (span, edit) => span.resource.attributes.set(edit.key, edit.value),
    ({ outer }, edit) =>
      Object.assign(outer, {
        resource: { ...outer.resource, attributes: setOnList(outer.resource?.attributes ?? [], edit.key, edit.value) },
      }),
  ],
  event: [
    (span, edit) => span.events[0]?.attributes.set(edit.key, edit.value),
    (
      {
        span: {
          events: [event],
        },
      },
      edit,
    ) => event && Object.assign(event, { attributes: setOnList(event.attributes, edit.key, edit.value) }),
  ],
  dropEvent: [(span) => Object.assign(span, { events: span.events.slice(1) }), ({ span }) => span.events.shift()],
  readOnly: [(span) => [span.failed, span.events, span.scope.name, span.attributes.toObject()], () => {}],
  text: [
    (span) => span.rewriteText((found) => (found.field === "stringValue" ? `<${found}>` : undefined)),
    ({ span }) =>
      JSON.stringify(span, (_, node) =>
        node?.stringValue === undefined ? node : Object.assign(node, { stringValue: `<${node.stringValue}>` }),
      ),
  ],
};
const edits = fc.array(
  fc.record({ kind: fc.constantFrom(...Object.keys(EDITS)), target: fc.nat(), key, text, value }),
  { maxLength: 12 },
);

test("views with random edits agree with protobufjs's full decoder", () => {
  fc.assert(
    fc.property(tracesObject, edits, (object, steps) => {
      const bytes = encode("traces", object);
      const original = Buffer.from(bytes);
      const expected = decode("traces", bytes);
      const targets = oracleSpans(expected);
      const batch = Batch.decode("traces", bytes);
      const sibling = batch.fork();
      for (const step of steps) {
        const [onView, onObject] = EDITS[step.kind];
        onView(batch.items[step.target % batch.count], step);
        onObject(targets[step.target % targets.length], step);
      }
      expect(decode("traces", batch.encode())).toEqual(decode("traces", encode("traces", expected)));
      batch.items.forEach((view, index) => {
        const { span } = targets[index];
        expect([view.name, String(view.endTime), view.kind]).toEqual([span.name, span.endTimeUnixNano, span.kind]);
        for (const name of view.attributes.keys) {
          expect(view.attributes.get(name)).toEqual(
            plainValue(span.attributes.find((entry) => entry.key === name).value),
          );
        }
      });
      expect(sibling.encode().equals(original)).toBe(true);
    }),
    { numRuns: 200 },
  );
});

test("OTLP/JSON goes out and comes back unchanged", () => {
  fc.assert(
    fc.property(tracesObject, (object) => {
      const bytes = encode("traces", object);
      expect(decode("traces", fromJson("traces", toJson(Batch.decode("traces", bytes))))).toEqual(
        decode("traces", bytes),
      );
    }),
  );
});

test("cutting keeps every span, in order and within the limits", () => {
  fc.assert(
    fc.property(
      tracesObject,
      fc.integer({ min: 1, max: 4000 }),
      fc.integer({ min: 1, max: 9 }),
      (object, maxBytes, maxItems) => {
        const bytes = encode("traces", object);
        const pieces = cut(Batch.decode("traces", bytes), { maxBytes, maxItems });
        expect(pieces.flatMap((piece) => spansOf(piece.encode()))).toEqual(spansOf(bytes));
        for (const piece of pieces)
          expect(piece.count === 1 || (piece.count <= maxItems && piece.encode().length <= maxBytes)).toBe(true);
      },
    ),
    { numRuns: 50 },
  );
});

const field = (number, ...content) => {
  const body = Buffer.concat(content.map((part) => Buffer.from(part)));
  return Buffer.concat([
    Buffer.from(number < 16 ? [(number << 3) | 2] : [(number << 3) | 0x82, number >> 4]),
    Buffer.from([body.length]),
    body,
  ]);
};
const requestOf = (...spanFields) => field(1, field(2, field(2, ...spanFields)));

test("unknown fields survive an edit, unless they are asked to go", () => {
  const batch = Batch.decode("traces", requestOf(field(5, "old"), field(99, "from the future")));
  batch.items[0].name = "new";
  expect(batch.encode().includes("from the future")).toBe(true);
  const known = batch.withoutUnknownFields().encode();
  expect([known.includes("from the future"), spansOf(known)[0].name]).toEqual([false, "new"]);
});

test("a repeated singular field is resolved at the door, so that no copy goes unread", () => {
  const batch = Batch.decode("traces", requestOf(field(5, "first"), field(5, "last")));
  expect([batch.items[0].name, batch.encode().includes("first")]).toEqual(["last", false]);
});

test("invalid UTF-8 becomes U+FFFD", () => {
  const batch = Batch.decode("traces", requestOf(field(5, Buffer.from("да").subarray(0, 3))));
  expect(batch.encode().includes("д\ufffd")).toBe(true);
});

test("a whole double keeps its type through an exact copy", () => {
  const batch = Batch.decode("traces", tracesRequest([{}]));
  batch.items[0].attributes.set("temperature", new Double(1));
  const [copy] = batch.fork().items;
  expect([copy.attributes.get("temperature"), copy.attributes.getExact("temperature")]).toEqual([1, new Double(1)]);
});

test("OTLP/JSON may use snake case, enum names, upper-case ids and bare 64-bit numbers", () => {
  const json = `{"resource_spans":[{"scope_spans":[{"spans":[{"trace_id":"${"AB".repeat(16)}","kind":"SPAN_KIND_CLIENT","later":1,
    "start_time_unix_nano":1798894800123456789,"attributes":[{"key":"n","value":{"intValue":9223372036854775807}},
    {"key":"quoted","value":{"stringValue":"{\\"intValue\\":12345678901234567890}"}},{"key":"nan","value":{"doubleValue":"NaN"}}]}]}]}]}`;
  expect(spansOf(fromJson("traces", json))).toMatchObject([
    {
      traceId: "ab".repeat(16),
      kind: 3,
      startTimeUnixNano: "1798894800123456789",
      attributes: { n: 2n ** 63n - 1n, quoted: '{"intValue":12345678901234567890}', nan: Number.NaN },
    },
  ]);
});

test("any string survives OTLP/JSON, however it is escaped", () => {
  const unit = fc.oneof(
    fc.constantFrom("\\", '"', "u", "00e9", "\n", "\u0001", "é", "ж", "😀", "!", "]"),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const escapeWide = (json) =>
    json.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}`);
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (name) => {
      const json = toJson(Batch.decode("traces", tracesRequest([{ name }])));
      expect(JSON.parse(json).resourceSpans[0].scopeSpans[0].spans[0].name).toBe(name);
      expect(spansOf(fromJson("traces", escapeWide(json)))[0].name).toBe(name);
    }),
    { numRuns: 500 },
  );
});
