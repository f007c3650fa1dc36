import { hash } from "node:crypto";
import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { inventRuns, type Run } from "./runs.js";
import { agentTrace, letters, ROUND_MARK, serviceTrace, type TraceSteps } from "./traces.js";
import { VOCABULARIES } from "./vocabularies.js";

/** The characters of history at which agent spans average about 5 KB. */
const AGENT_CONTEXT = 9000;
/** Traces that are under way at once, and so are mixed in the requests. */
const CONCURRENT_TRACES = 40;
const ROUND_BYTES = 24e6;

const at = (runs: readonly Run[], index: number) => runs[index % runs.length] as Run;
const russianRuns = inventRuns("russian");

export const LOADS = {
  small: (index) => serviceTrace(index),
  gen_ai: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.gen_ai, AGENT_CONTEXT),
  openinference: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.openinference, AGENT_CONTEXT),
  traceloop: (index, runs) => agentTrace(at(runs, index), index, VOCABULARIES.traceloop, AGENT_CONTEXT),
  russian: (index) => agentTrace(at(russianRuns, index), index, VOCABULARIES.gen_ai, AGENT_CONTEXT * 0.6),
} satisfies Record<string, (index: number, runs: readonly Run[]) => TraceSteps>;
export type LoadName = keyof typeof LOADS;

export interface Request {
  readonly bytes: Buffer;
  readonly count: number;
}

/** Whole traces, cut into requests by the OpenTelemetry SDK's encoder. One trace in fifty has an error. */
export class Load {
  private readonly templates: { bytes: Buffer; count: number; marks: number[] }[] = [];

  constructor(name: LoadName, runs: readonly Run[], spansPerRequest: number) {
    const spans = interleaved((index) => LOADS[name](index, runs));
    for (let start = 0; start < spans.length; start += spansPerRequest) {
      const batch = spans.slice(start, start + spansPerRequest);
      const bytes = Buffer.from(ProtobufTraceSerializer.serializeRequest(batch) ?? []);
      const marks = [];
      for (let mark = bytes.indexOf(ROUND_MARK); mark >= 0; mark = bytes.indexOf(ROUND_MARK, mark + 1))
        marks.push(mark);
      this.templates.push({ bytes, count: batch.length, marks });
    }
  }

  /** The same traces under new ids and with new text. */
  *round(number: number): Iterable<Request> {
    const word = Buffer.from(letters(number, ROUND_MARK.length)).readUInt32BE();
    for (const { bytes: template, count, marks } of this.templates) {
      const bytes = Buffer.from(template);
      for (const mark of marks) bytes.writeUInt32BE(word, mark);
      yield { bytes, count };
    }
  }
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
  const traceId = Buffer.from(ROUND_MARK).toString("hex") + hash("sha1", String(index)).slice(0, 24);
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
