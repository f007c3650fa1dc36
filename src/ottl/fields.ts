/** The fields that paths name, by their full names. */
import { type Step, stepOf, textOf } from "../genai/index.js";
import type { LogRecord, Span, SpanEvent, SpanLink, Value } from "../otlp/index.js";
import { display } from "./convert.js";
import { type Entries, MapEntries, pairsOf, replaceAll } from "./entries.js";
import { fail } from "./errors.js";
import type { Frame, Operand } from "./frame.js";
import { type Datum, double, expect, Id, int, is, mapOf, storable, Time } from "./values.js";

export interface Field extends Operand {
  /** For a field that is no map but takes one key, such as a header's name. */
  readonly at?: (key: Operand) => Operand;
  /** Whether its value may be a map or a list. */
  readonly indexable?: boolean;
}

/** How a property of a view reads in OTTL, and how it is written. */
interface Codec<T> {
  read(stored: T): Datum;
  write(datum: Datum): T;
}

const text: Codec<string> = { read: (stored) => stored, write: (datum) => expect("string", datum) };
const low32 = (datum: Datum) => Number(BigInt.asIntN(32, BigInt(expect("int", datum))));
const int32: Codec<number> = { read: (stored) => stored, write: low32 };
const uint32: Codec<number> = { read: (stored) => stored, write: (datum) => low32(datum) >>> 0 };
const nanos: Codec<bigint> = { read: int, write: (datum) => BigInt.asUintN(64, BigInt(expect("int", datum))) };
const time: Codec<bigint> = {
  read: (stored) => new Time(stored),
  write: (datum) => BigInt.asUintN(64, expect("time", datum).nanos),
};

function hexId(digits: number): Codec<string> {
  const none = "0".repeat(digits);
  return {
    read: (stored) => stored || none,
    write(datum) {
      const hex = expect("string", datum).toLowerCase();
      if (hex.length !== digits || /[^\da-f]/.test(hex)) fail(`expected an id of ${digits} hex digits`);
      return hex === none ? "" : hex;
    },
  };
}

const named = (names: readonly string[]): Codec<number> => ({
  read: (stored) => names[stored] ?? "",
  write: (datum) => (names.includes(datum as string) ? names.indexOf(datum as string) : fail("unknown span kind")),
});

function property<K extends string, T>(view: (frame: Frame) => Record<K, T>, key: K, codec: Codec<T>): Field {
  return {
    get: (frame) => codec.read(view(frame)[key]),
    set(frame, datum) {
      view(frame)[key] = codec.write(datum);
    },
  };
}

function idFields<K extends string>(name: string, view: (frame: Frame) => Record<K, string>, key: K, digits: number) {
  const hex = hexId(digits);
  const id: Codec<string> = {
    read: (stored) => new Id(hex.read(stored) as string),
    write: (datum) => hex.write(expect("id", datum).hex),
  };
  return { [name]: property(view, key, id), [`${name}.string`]: property(view, key, hex) };
}

function timeFields<K extends string>(name: string, view: (frame: Frame) => Record<K, bigint>, key: K) {
  return { [name]: property(view, key, time), [`${name}_unix_nano`]: property(view, key, nanos) };
}

function map(entries: (frame: Frame) => Entries): Field {
  return {
    entries,
    get: (frame) => mapOf(pairsOf(entries(frame))),
    set: (frame, datum) => replaceAll(entries(frame), datum === null ? [] : Object.entries(expect("map", datum))),
  };
}

function attributeFields(
  owner: string,
  view: (frame: Frame) => { attributes: Entries; droppedAttributesCount: number },
) {
  return {
    [`${owner}.attributes`]: map((frame) => view(frame).attributes),
    [`${owner}.dropped_attributes_count`]: property(view, "droppedAttributesCount", uint32),
    [`${owner}.cache`]: map((frame) => (frame.cache ??= new MapEntries())),
  };
}

const item = (frame: Frame) => frame.item;
const scope = (frame: Frame) => frame.item.scope;
const span = (frame: Frame) => frame.item as Span;
const status = (frame: Frame) => span(frame).status;
const event = (frame: Frame) => frame.event as SpanEvent;
const log = (frame: Frame) => frame.item as LogRecord;

/** A span's events or links read as a list of maps, and can only be emptied. */
function children<K extends "events" | "links">(
  key: K,
  describe: (child: Span[K][number]) => [string, Value][],
): Field {
  return {
    indexable: true,
    get: (frame) =>
      span(frame)[key].map((child) => mapOf([...describe(child), ["attributes", mapOf(pairsOf(child.attributes))]])),
    set(frame, datum) {
      if (datum !== null && !(is("list", datum) && datum.length === 0)) fail(`${key} can only be set to nil`);
      span(frame)[key] = [];
    },
  };
}

function traceStateMember(key: Operand): Operand {
  const split = (frame: Frame) => ({
    prefix: `${expect("string", key.get(frame))}=`,
    members: span(frame)
      .traceState.split(",")
      .map((member) => member.trim()),
  });
  return {
    get(frame) {
      const { prefix, members } = split(frame);
      return members.find((member) => member.startsWith(prefix))?.slice(prefix.length) ?? "";
    },
    set(frame, datum) {
      const { prefix, members } = split(frame);
      const added = prefix + expect("string", datum);
      if (!/^[a-z\d][a-z\d_*/@-]*=[^,=]{1,256}$/.test(added) || /[^ -~]/.test(added))
        fail("not valid in a trace state");
      span(frame).traceState = [added, ...members.filter((member) => member && !member.startsWith(prefix))].join();
    },
  };
}

/** The values of a request's header, whatever the case of its name. */
export function headerValues({ metadata }: Pick<Frame, "metadata">, name: string): readonly string[] | undefined {
  const key = name.toLowerCase();
  return metadata && Object.hasOwn(metadata, key) ? metadata[key] : undefined;
}

const headers: Field = {
  get: ({ metadata = {} }) => mapOf(Object.entries(metadata).map(([name, values]) => [name, [...values]])),
  at: (key) => ({ get: (frame) => headerValues(frame, expect("string", key.get(frame)))?.slice() ?? null }),
};

function step(read: (step: Step) => Value | undefined): Field {
  return {
    indexable: true,
    get(frame) {
      const found = stepOf(span(frame));
      return (found && read(found)) ?? null;
    },
  };
}

const KINDS = ["Unspecified", "Internal", "Server", "Client", "Producer", "Consumer"];
export const SPAN_KINDS = KINDS.map((kind) => `SPAN_KIND_${kind.toUpperCase()}`);
export const SEVERITIES = [
  "UNSPECIFIED",
  ...["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"].flatMap((level) => ["", 2, 3, 4].map((n) => level + n)),
];

export const FIELDS: Readonly<Record<string, Field>> = {
  ...attributeFields("resource", (frame) => frame.item.resource),
  "resource.schema_url": property(item, "resourceSchemaUrl", text),

  ...attributeFields("scope", scope),
  "scope.name": property(scope, "name", text),
  "scope.version": property(scope, "version", text),
  "scope.schema_url": property(item, "scopeSchemaUrl", text),

  ...attributeFields("span", span),
  ...idFields("span.trace_id", span, "traceId", 32),
  ...idFields("span.span_id", span, "spanId", 16),
  ...idFields("span.parent_span_id", span, "parentSpanId", 16),
  ...timeFields("span.start_time", span, "startTime"),
  ...timeFields("span.end_time", span, "endTime"),
  "span.name": property(span, "name", text),
  "span.kind": property(span, "kind", int32),
  "span.kind.string": property(span, "kind", named(KINDS)),
  "span.kind.deprecated_string": property(span, "kind", named(SPAN_KINDS)),
  "span.status.code": property(status, "code", int32),
  "span.status.message": property(status, "message", text),
  "span.trace_state": { ...property(span, "traceState", text), at: traceStateMember },
  "span.flags": property(span, "flags", uint32),
  "span.events": children("events", ({ name }: SpanEvent) => [["name", name]]),
  "span.links": children("links", ({ traceId, spanId }: SpanLink) => [
    ["trace_id", traceId],
    ["span_id", spanId],
  ]),
  "span.dropped_events_count": property(span, "droppedEventsCount", uint32),
  "span.dropped_links_count": property(span, "droppedLinksCount", uint32),

  ...attributeFields("spanevent", event),
  ...timeFields("spanevent.time", event, "time"),
  "spanevent.name": property(event, "name", text),
  "spanevent.event_index": { get: (frame) => frame.eventIndex },

  ...attributeFields("log", log),
  ...idFields("log.trace_id", log, "traceId", 32),
  ...idFields("log.span_id", log, "spanId", 16),
  ...timeFields("log.time", log, "time"),
  ...timeFields("log.observed_time", log, "observedTime"),
  "log.severity_number": property(log, "severityNumber", int32),
  "log.severity_text": property(log, "severityText", text),
  "log.event_name": property(log, "eventName", text),
  "log.flags": property(log, "flags", uint32),
  "log.body": {
    ...property(log, "body", { read: (body: Value) => body, write: storable }),
    get: (frame) => log(frame).exactBody,
    indexable: true,
  },
  "log.body.string": property<"body", Value>(log, "body", { read: display, write: text.write }),

  "otelcol.client.metadata": headers,
  "otelcol.grpc.metadata": headers,

  "step.kind": step(({ kind }) => kind),
  "step.agent": step(({ agent }) => agent),
  "step.provider": step(({ provider }) => provider),
  "step.model": step(({ model }) => model),
  "step.request_model": step(({ requestModel }) => requestModel),
  "step.response_model": step(({ responseModel }) => responseModel),
  "step.session": step(({ session }) => session),
  "step.user": step(({ user }) => user),
  "step.cost": step(({ cost }) => (cost === undefined ? cost : double(cost))),
  "step.usage.input": step(({ usage }) => usage?.input),
  "step.usage.output": step(({ usage }) => usage?.output),
  "step.usage.cache_read": step(({ usage }) => usage?.cacheRead),
  "step.usage.cache_write": step(({ usage }) => usage?.cacheWrite),
  "step.usage.reasoning": step(({ usage }) => usage?.reasoning),
  "step.finish_reasons": step(({ finishReasons }) => finishReasons?.slice()),
  "step.input": step((found) => textOf(found.input) ?? found.inputValue),
  "step.output": step((found) => textOf(found.output) ?? found.outputValue),
  "step.tool.name": step(({ tool }) => tool?.name),
  "step.tool.arguments": step(({ tool }) => tool?.arguments),
  "step.tool.result": step(({ tool }) => tool?.result),
  "step.document_count": step(({ documents }) => documents?.length),
  "step.guardrail.blocked": step(({ guardrail }) => guardrail?.blocked),
  "step.guardrail.reason": step(({ guardrail }) => guardrail?.reason),
};
