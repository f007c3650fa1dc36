/**
 * The OTLP messages as one table. Checking, repair, OTLP/JSON and the search for text all walk it,
 * so a field added here is covered everywhere.
 */

export const SIGNALS = ["traces", "logs", "metrics"] as const;
export type Signal = (typeof SIGNALS)[number];

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const FIXED32 = 5;

const WIRE_TYPES = {
  bool: VARINT,
  enum: VARINT,
  uint32: VARINT,
  sint32: VARINT,
  int64: VARINT,
  uint64: VARINT,
  double: FIXED64,
  fixed64: FIXED64,
  sfixed64: FIXED64,
  fixed32: FIXED32,
  string: DELIMITED,
  bytes: DELIMITED,
  traceId: DELIMITED,
  spanId: DELIMITED,
  message: DELIMITED,
} as const;
export type FieldKind = keyof typeof WIRE_TYPES;

export interface Field {
  readonly name: string;
  /** `"name":`, as OTLP/JSON writes it. */
  readonly jsonKey: Buffer;
  readonly number: number;
  readonly kind: FieldKind;
  readonly wireType: number;
  readonly tag: number;
  readonly repeated: boolean;
  readonly message: MessageType | undefined;
  /** A bit that the members of a oneof share and a singular field has alone; 0 when repeated. */
  readonly slot: number;
}

export interface MessageType {
  readonly name: string;
  readonly byNumber: (Field | undefined)[];
  /** By lowerCamelCase and by snake_case name. */
  readonly byName: Map<string, Field>;
}

const POINT_TIMES = "2 fixed64 startTimeUnixNano, 3 fixed64 timeUnixNano";

/** Each field is `number type name`. `[]` marks a repeated field and `|` a member of the oneof. */
const DEFINITIONS = {
  AnyValue: `1 |string stringValue, 2 |bool boolValue, 3 |int64 intValue, 4 |double doubleValue,
    5 |ArrayValue arrayValue, 6 |KeyValueList kvlistValue, 7 |bytes bytesValue`,
  ArrayValue: "1 AnyValue[] values",
  KeyValueList: "1 KeyValue[] values",
  KeyValue: "1 string key, 2 AnyValue value",
  EntityRef: "1 string schemaUrl, 2 string type, 3 string[] idKeys, 4 string[] descriptionKeys",
  Resource: "1 KeyValue[] attributes, 2 uint32 droppedAttributesCount, 3 EntityRef[] entityRefs",
  Scope: "1 string name, 2 string version, 3 KeyValue[] attributes, 4 uint32 droppedAttributesCount",

  traces: "1 ResourceSpans[] resourceSpans",
  ResourceSpans: "1 Resource resource, 2 ScopeSpans[] scopeSpans, 3 string schemaUrl",
  ScopeSpans: "1 Scope scope, 2 Span[] spans, 3 string schemaUrl",
  Span: `1 traceId traceId, 2 spanId spanId, 3 string traceState, 4 spanId parentSpanId,
    5 string name, 6 enum kind, 7 fixed64 startTimeUnixNano, 8 fixed64 endTimeUnixNano,
    9 KeyValue[] attributes, 10 uint32 droppedAttributesCount, 11 Event[] events,
    12 uint32 droppedEventsCount, 13 Link[] links, 14 uint32 droppedLinksCount, 15 Status status,
    16 fixed32 flags`,
  Event: "1 fixed64 timeUnixNano, 2 string name, 3 KeyValue[] attributes, 4 uint32 droppedAttributesCount",
  Link: `1 traceId traceId, 2 spanId spanId, 3 string traceState, 4 KeyValue[] attributes,
    5 uint32 droppedAttributesCount, 6 fixed32 flags`,
  Status: "2 string message, 3 enum code",

  logs: "1 ResourceLogs[] resourceLogs",
  ResourceLogs: "1 Resource resource, 2 ScopeLogs[] scopeLogs, 3 string schemaUrl",
  ScopeLogs: "1 Scope scope, 2 LogRecord[] logRecords, 3 string schemaUrl",
  LogRecord: `1 fixed64 timeUnixNano, 2 enum severityNumber, 3 string severityText, 5 AnyValue body,
    6 KeyValue[] attributes, 7 uint32 droppedAttributesCount, 8 fixed32 flags, 9 traceId traceId,
    10 spanId spanId, 11 fixed64 observedTimeUnixNano, 12 string eventName`,

  metrics: "1 ResourceMetrics[] resourceMetrics",
  ResourceMetrics: "1 Resource resource, 2 ScopeMetrics[] scopeMetrics, 3 string schemaUrl",
  ScopeMetrics: "1 Scope scope, 2 Metric[] metrics, 3 string schemaUrl",
  Metric: `1 string name, 2 string description, 3 string unit, 5 |Gauge gauge, 7 |Sum sum,
    9 |Histogram histogram, 10 |ExponentialHistogram exponentialHistogram, 11 |Summary summary,
    12 KeyValue[] metadata`,
  Gauge: "1 NumberPoint[] dataPoints",
  Sum: "1 NumberPoint[] dataPoints, 2 enum aggregationTemporality, 3 bool isMonotonic",
  Histogram: "1 HistogramPoint[] dataPoints, 2 enum aggregationTemporality",
  ExponentialHistogram: "1 ExponentialPoint[] dataPoints, 2 enum aggregationTemporality",
  Summary: "1 SummaryPoint[] dataPoints",
  NumberPoint: `${POINT_TIMES}, 4 |double asDouble, 5 Exemplar[] exemplars, 6 |sfixed64 asInt,
    7 KeyValue[] attributes, 8 uint32 flags`,
  HistogramPoint: `${POINT_TIMES}, 4 fixed64 count, 5 double sum, 6 fixed64[] bucketCounts,
    7 double[] explicitBounds, 8 Exemplar[] exemplars, 9 KeyValue[] attributes, 10 uint32 flags,
    11 double min, 12 double max`,
  ExponentialPoint: `1 KeyValue[] attributes, ${POINT_TIMES}, 4 fixed64 count, 5 double sum,
    6 sint32 scale, 7 fixed64 zeroCount, 8 Buckets positive, 9 Buckets negative, 10 uint32 flags,
    11 Exemplar[] exemplars, 12 double min, 13 double max, 14 double zeroThreshold`,
  Buckets: "1 sint32 offset, 2 uint64[] bucketCounts",
  SummaryPoint: `${POINT_TIMES}, 4 fixed64 count, 5 double sum, 6 Quantile[] quantileValues,
    7 KeyValue[] attributes, 8 uint32 flags`,
  Quantile: "1 double quantile, 2 double value",
  Exemplar: `2 fixed64 timeUnixNano, 3 |double asDouble, 4 spanId spanId, 5 traceId traceId,
    6 |sfixed64 asInt, 7 KeyValue[] filteredAttributes`,
};
type TypeName = keyof typeof DEFINITIONS;

/** Message types by name. A signal's name stands for its export request. */
export const TYPES = Object.fromEntries(
  Object.keys(DEFINITIONS).map((name): [string, MessageType] => [name, { name, byNumber: [], byName: new Map() }]),
) as Record<TypeName, MessageType>;

const FIELD_SYNTAX = /(\d+) (\|)?(\w+)(\[\])? (\w+)/g;
const ONEOF_SLOT = 1;

for (const [typeName, definition] of Object.entries(DEFINITIONS)) {
  const type = TYPES[typeName as TypeName];
  for (const [, digits, oneof, of = "", brackets, name = ""] of definition.matchAll(FIELD_SYNTAX)) {
    const number = Number(digits);
    const kind = of in WIRE_TYPES ? (of as FieldKind) : "message";
    const field: Field = {
      name,
      jsonKey: Buffer.from(`"${name}":`),
      number,
      kind,
      wireType: WIRE_TYPES[kind],
      tag: (number << 3) | WIRE_TYPES[kind],
      repeated: brackets !== undefined,
      message: TYPES[of as TypeName],
      slot: brackets ? 0 : oneof ? ONEOF_SLOT : 1 << number,
    };
    type.byNumber[number] = field;
    type.byName.set(name, field);
    type.byName.set(
      name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      field,
    );
  }
}

/** The enum names that the Collector reads in OTLP/JSON, where the specification wants numbers. */
export const ENUM_VALUES: ReadonlyMap<string, number> = new Map([
  ...numbered("SPAN_KIND", ["UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"]),
  ...numbered("STATUS_CODE", ["UNSET", "OK", "ERROR"]),
  ...numbered("AGGREGATION_TEMPORALITY", ["UNSPECIFIED", "DELTA", "CUMULATIVE"]),
  ...numbered("SEVERITY_NUMBER", [
    "UNSPECIFIED",
    ...["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"].flatMap((level) =>
      ["", "2", "3", "4"].map((grade) => level + grade),
    ),
  ]),
]);

function numbered(prefix: string, names: string[]): [string, number][] {
  return names.map((name, number) => [`${prefix}_${name}`, number]);
}
