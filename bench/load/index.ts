import { hash } from "node:crypto";
import { JsonTraceSerializer, ProtobufLogsSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { inventRuns, type Run } from "./runs.js";
import { agentTrace, letters, ROUND_MARK, serviceTrace, type TraceSteps } from "./traces.js";
import { VOCABULARIES, type Vocabulary } from "./vocabularies.js";

/** The characters of history at which agent spans average about 5 KB. */
const AGENT_CONTEXT = 10_000;
/** Traces that are under way at once, and so are mixed in the requests. */
const CONCURRENT_TRACES = 40;
const ROUND_BYTES = 12e6;
/** Five hundred spans of 100 KB would pass the Go Collector's limit on a request. */
const LARGE_PER_REQUEST = 25;

const at = (runs: readonly Run[], index: number) => runs[index % runs.length] as Run;
const russianRuns = inventRuns("russian");

/** The last model calls of a long conversation, each with about 100 KB of history. */
function largeTrace(index: number, runs: readonly Run[]): TraceSteps {
  const joined = Array.from({ length: 12 }, (_, part) => at(runs, index * 12 + part)).flat();
  const steps = agentTrace(
    joined.filter(({ role }) => role !== "system"),
    index,
    VOCABULARIES.gen_ai,
    85_000,
  );
  return [...steps.filter(({ name }) => name === "chat").slice(-20), ...steps.slice(-1)];
}

export const LOADS = {
  small: (index) => serviceTrace(index),
  gen_ai: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.gen_ai, AGENT_CONTEXT),
  openinference: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.openinference, AGENT_CONTEXT),
  traceloop: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.traceloop, AGENT_CONTEXT),
  russian: (index) => agentTrace(at(russianRuns, index), index, VOCABULARIES.gen_ai, AGENT_CONTEXT * 0.6),
  large: (index, runs) => largeTrace(index, runs),
  /** Every vocabulary, both languages and ordinary service spans in one stream, as a gateway sees them. */
  mixed(index, runs) {
    if (index % 3 === 0) return serviceTrace(index);
    const vocabulary = Object.values(VOCABULARIES)[(index >> 2) % 3] as Vocabulary;
    return agentTrace(
      at(index % 5 === 0 ? russianRuns : runs, runs.length - 1 - (index % runs.length)),
      index,
      vocabulary,
      AGENT_CONTEXT * 2,
    );
  },
} satisfies Record<string, (index: number, runs: readonly Run[]) => TraceSteps>;
export type LoadName = keyof typeof LOADS;

export interface Request {
  readonly bytes: Buffer;
  readonly count: number;
}

/** Whole traces, cut into requests by the OpenTelemetry SDK's encoders. One trace in fifty has an error. */
export class Load {
  private readonly templates: { bytes: Buffer; count: number; marks: number[]; hexMarks: number[] }[] = [];
  private readonly traces = new Map<string, { spans: number; failed: boolean }>();

  constructor(name: LoadName, runs: readonly Run[], spansPerRequest: number, wire?: string) {
    const spans = interleaved((index) => LOADS[name](index, runs));
    for (const span of spans) {
      const { traceId } = span.spanContext();
      this.traces.set(traceId, { spans: (this.traces.get(traceId)?.spans ?? 0) + 1, failed: span.status.code === 2 });
    }
    const step = name === "large" ? Math.min(spansPerRequest, LARGE_PER_REQUEST) : spansPerRequest;
    for (let start = 0; start < spans.length; start += step) {
      const batch = spans.slice(start, start + step);
      const bytes = Buffer.from(serialize(batch, wire) ?? []);
      const hexMarks = wire === "json" ? positionsOf(hex(ROUND_MARK), bytes) : [];
      this.templates.push({ bytes, count: batch.length, marks: positionsOf(ROUND_MARK, bytes), hexMarks });
    }
  }

  /** The same traces under new ids and with new text. */
  *round(number: number): Iterable<Request> {
    const word = letters(number, ROUND_MARK.length);
    const bits = Buffer.from(word).readUInt32BE();
    for (const { bytes: template, count, marks, hexMarks } of this.templates) {
      const bytes = Buffer.from(template);
      for (const mark of marks) bytes.writeUInt32BE(bits, mark);
      for (const mark of hexMarks) bytes.write(hex(word), mark);
      yield { bytes, count };
    }
  }

  tracesOf(round: number): { id: string; spans: number; failed: boolean }[] {
    const prefix = hex(letters(round, ROUND_MARK.length));
    return [...this.traces].map(([id, trace]) => ({ id: prefix + id.slice(prefix.length), ...trace }));
  }
}

const hex = (text: string) => Buffer.from(text).toString("hex");

function positionsOf(mark: string, bytes: Buffer): number[] {
  const positions = [];
  for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) positions.push(at);
  return positions;
}

function serialize(spans: ReadableSpan[], wire: string | undefined): Uint8Array | undefined {
  if (wire !== "logs") return (wire === "json" ? JsonTraceSerializer : ProtobufTraceSerializer).serializeRequest(spans);
  return ProtobufLogsSerializer.serializeRequest(
    spans.map((span) => ({
      ...span,
      body: span.name,
      hrTime: span.endTime,
      hrTimeObserved: span.endTime,
      spanContext: span.spanContext(),
    })),
  );
}

function interleaved(trace: (index: number) => TraceSteps): ReadableSpan[] {
  const placed: [position: number, span: ReadableSpan][] = [];
  const laneLengths = new Array<number>(CONCURRENT_TRACES).fill(0);
  for (let index = 0, bytes = 0; bytes < ROUND_BYTES; index++) {
    const steps = trace(index);
    bytes += Buffer.byteLength(JSON.stringify(steps));
    const position = Math.min(...laneLengths);
    laneLengths[laneLengths.indexOf(position)] = position + steps.length;
    for (const [step, span] of toSpans(steps, index).entries()) placed.push([position + step, span]);
  }
  return placed.sort(([a], [b]) => a - b).map(([, span]) => span);
}

const resource = resourceFromAttributes({ "service.name": "support", "deployment.environment.name": "production" });
const instrumentationScope = { name: "bench", version: "1.0.0" };

function toSpans(steps: TraceSteps, index: number): ReadableSpan[] {
  const traceId = hex(ROUND_MARK) + hash("sha1", String(index)).slice(0, 24);
  const contextOf = (step: number) => ({
    traceId,
    spanId: hash("sha1", `${index} ${step}`).slice(0, 16),
    traceFlags: 1,
  });
  const last = steps.length - 1;
  const began = Math.floor(Date.now() / 1000) - last;
  return steps.map(({ name, attributes }, step) => ({
    name,
    attributes,
    resource,
    instrumentationScope,
    kind: 0,
    spanContext: () => contextOf(step),
    parentSpanContext: step === last ? undefined : contextOf(last),
    startTime: [step === last ? began : began + step, 0],
    endTime: [began + step, 9e8],
    duration: [0, 9e8],
    status: { code: step === last && index % 50 === 0 ? 2 : 0 },
    links: [],
    events: [],
    ended: true,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  }));
}
