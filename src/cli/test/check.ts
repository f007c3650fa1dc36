import { isDeepStrictEqual } from "node:util";
import type { Path } from "../../../config/index.js";
import { alertOf } from "../../component/index.js";
import { type AnyBatch, type Attributes, isValueMap, type LogRecord, Span, type Value } from "../../otlp/index.js";
import type { Expectation, Pattern } from "./schema.js";

/** Where an expectation that was not met stands, and what came instead. */
export type Miss = readonly [path: Path, message: string];

const MAX_SHOWN = 200;

export function* missesOf(expected: Expectation, batches: readonly AnyBatch[]): Iterable<Miss> {
  const spans = batches.flatMap((batch) => (batch.signal === "traces" ? batch.items : []));
  const records = batches.flatMap((batch) => (batch.signal === "logs" ? batch.items : []));
  const logs = records.filter((record) => !alertOf(record));
  const totals = {
    span_count: [expected.span_count, spans.length],
    log_count: [expected.log_count, logs.length],
    alerts: [expected.alerts?.toSorted(), records.flatMap((record) => alertOf(record)?.signature ?? []).sort()],
  };
  for (const [key, [wanted, got]] of Object.entries(totals)) {
    if (wanted !== undefined && !isDeepStrictEqual(wanted, got))
      yield [[key], `expected ${show(wanted)}, got ${show(got)}`];
  }

  for (const [key, items] of [
    ["spans", spans],
    ["logs", logs],
  ] as const) {
    for (const [index, pattern] of (expected[key] ?? []).entries()) {
      const [nearest] = items.map((item) => differences(pattern, item)).sort((a, b) => a.length - b.length);
      if (!nearest) yield [[key, index], `got no ${key}`];
      else if (nearest.length > 0) yield [[key, index], `nothing matches; in the nearest, ${nearest.join(", and ")}`];
    }
  }

  // Protobuf holds every string as it is.
  const occurs = (text: string) => batches.some((batch) => batch.encode().includes(text));
  for (const text of expected.contains ?? []) if (!occurs(text)) yield [["contains"], `${show(text)} is not there`];
  for (const text of expected.lacks ?? []) if (occurs(text)) yield [["lacks"], `${show(text)} is there`];
}

function differences({ name, body, attributes, resource }: Pattern, item: Span | LogRecord): string[] {
  const within = (wanted: Pattern["attributes"], got: Attributes) =>
    Object.entries(wanted).map(([key, value]) => [key, value, got.get(key)] as const);
  const comparisons = [
    ["name", name, item instanceof Span ? item.name : item.eventName] as const,
    ["body", body, item instanceof Span ? undefined : item.body] as const,
    ...within(attributes, item.attributes),
    ...within(resource, item.resource.attributes),
  ];
  return comparisons
    .filter(([, wanted, got]) => wanted !== undefined && !matches(wanted, got))
    .map(([key, wanted, got]) => `${key} is ${show(got)}, not ${show(wanted)}`);
}

/** `null` stands for absence, and `{contains: TEXT}` for any value with that text in it. */
function matches(wanted: Value, got: Value | undefined): boolean {
  if (wanted === null || got === undefined) return wanted === (got ?? null);
  const isSearch = isValueMap(wanted) && Object.keys(wanted).join() === "contains";
  if (isSearch) return (typeof got === "string" ? got : toJson(got)).includes(String(wanted.contains));
  return isDeepStrictEqual(JSON.parse(toJson(wanted)), JSON.parse(toJson(got)));
}

function toJson(value: unknown): string {
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

function show(value: unknown): string {
  const text = value === undefined || value === null ? "absent" : toJson(value);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
