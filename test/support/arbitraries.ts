import fc from "fast-check";
import { anyValue } from "./otlp.js";

fc.configureGlobal({ seed: 20270102 });

export const text = fc.oneof(
  fc.string(),
  fc.string({ unit: "grapheme" }),
  fc.string({ minLength: 120, maxLength: 300 }),
);
export const key = fc.oneof(
  fc.constantFrom("a", "gen_ai.request.model", "http.route", "ключ", "__proto__x", ""),
  fc.string({ maxLength: 140 }),
);

/** A plain attribute value, in the form that both the views and `anyValue` take. */
export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.boolean(),
    fc.maxSafeInteger(),
    fc.constantFrom(2n ** 63n - 1n, -(2n ** 63n), null),
    fc.double({ noNaN: true }).filter((number) => !Number.isInteger(number)),
    fc.uint8Array({ maxLength: 8 }).map((bytes) => Buffer.from(bytes)),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("x", "y", "z"), tie("value"), { noNullPrototype: true }),
  ),
}));

const attributes = fc.array(fc.record({ key, value: value.map(anyValue) }), { maxLength: 6 });
const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length, min: 1 });
const time = fc.bigInt(0n, 2n ** 64n - 1n).map(String);
const few = (element) => fc.array(element, { minLength: 1, maxLength: 3 });

const span = fc.record(
  {
    traceId: bytes(16),
    spanId: bytes(8),
    parentSpanId: bytes(8),
    traceState: text,
    name: text,
    kind: fc.nat(5),
    flags: fc.nat(),
    startTimeUnixNano: time,
    endTimeUnixNano: time,
    attributes,
    droppedAttributesCount: fc.nat(),
    events: few(fc.record({ timeUnixNano: time, name: text, attributes })),
    links: few(fc.record({ traceId: bytes(16), spanId: bytes(8), flags: fc.nat(), attributes })),
    status: fc.record({ code: fc.nat(2), message: text }),
  },
  { requiredKeys: ["traceId", "spanId"] },
);

const scopeSpans = fc.record(
  { scope: fc.record({ name: text, attributes }), schemaUrl: text, spans: few(span) },
  { requiredKeys: ["spans"] },
);
const resource = fc.record({
  attributes,
  entityRefs: fc.array(fc.record({ type: text, idKeys: few(text) }), { maxLength: 1 }),
});

/** A request in the shape that `encode` takes. */
export const tracesObject = fc.record({
  resourceSpans: few(
    fc.record({ resource, schemaUrl: text, scopeSpans: few(scopeSpans) }, { requiredKeys: ["scopeSpans"] }),
  ),
});
