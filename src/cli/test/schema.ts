/** The format of a file of cases. */
import { z } from "zod";
import { duration, oneOrMany } from "../../../config/index.js";
import type { Value } from "../../otlp/index.js";

const MAX_REPEATS = 100_000;

const value = z.custom<Value>();
const values = z.record(z.string(), value);
const count = z.int().nonnegative();
const trace = z.string().default("trace").describe("A label for the trace, or its id in hex.");

const span = z.strictObject({
  name: z.string().describe("The span's name."),
  trace,
  id: z.string().optional().describe("A label that `parent` can refer to, or the span's id in hex."),
  parent: z.string().optional().describe("The parent's `id`. A span without one is a root."),
  duration: duration
    .prefault("100ms")
    .describe("How long it took. It starts when the span before it in its trace ended."),
  error: z.string().optional().describe("Marks it as failed, with this message."),
  attributes: values.default({}).describe("Its attributes."),
  repeat: z.int().positive().max(MAX_REPEATS).default(1).describe("How many such spans follow one another."),
});

const log = z.strictObject({
  trace,
  span: z.string().optional().describe("The `id` of its span."),
  event_name: z.string().optional().describe("The event's name."),
  body: value.optional().describe("Its body."),
  attributes: values.default({}).describe("Its attributes."),
});

const step = z.strictObject({
  spans: z.array(span).default([]).describe("Sent as one request."),
  logs: z.array(log).default([]).describe("Sent as one request."),
  file: z.string().optional().describe("Saved OTLP to send, in any form that `analyze` reads."),
  receiver: z.string().optional().describe("Which receiver gets it. By default, the first of its signal."),
  resource: values.default({ "service.name": "test" }).describe("The resource of `spans` and `logs`."),
  headers: z.record(z.string(), z.string()).optional().describe("The request's headers, as a receiver passes them on."),
  wait: duration.prefault("0").describe("The time that passes afterwards."),
});

const pattern = z.strictObject({
  name: value.optional().describe("A span's name, or a record's event name."),
  body: value.optional().describe("A record's body."),
  attributes: values.default({}).describe("Attributes that it has; `null` for one that it lacks."),
  resource: values.default({}).describe("The same for its resource."),
});

const expectation = z
  .strictObject({
    span_count: count.optional().describe("How many spans it gets."),
    log_count: count.optional().describe("How many log records it gets, alerts apart."),
    spans: z.array(pattern).optional().describe("Each must match a span."),
    logs: z.array(pattern).optional().describe("Each must match a log record."),
    alerts: z.array(z.string()).optional().describe("The signatures of all the alerts it gets, in any order."),
    contains: oneOrMany(z.string().min(1)).optional().describe("Text that must occur somewhere in what it gets."),
    lacks: oneOrMany(z.string().min(1)).optional().describe("Text that must occur nowhere."),
  })
  .refine((keys) => Object.keys(keys).length > 0, "expects nothing; for no data, write span_count: 0")
  .refine(
    ({ spans, logs }) => spans?.length !== 0 && logs?.length !== 0,
    "an empty list matches anything; use a count of 0",
  );

const testCase = z.strictObject({
  name: z.string().describe("What the case shows."),
  send: oneOrMany(step).describe("The steps, in order."),
  settle: duration.prefault("1h").describe("The time that passes after the last step."),
  expect: z
    .record(z.string(), expectation)
    .refine((exporters) => Object.keys(exporters).length > 0, "name at least one exporter")
    .describe("By exporter id."),
});

export const caseFile = z.strictObject({
  config: oneOrMany(z.string())
    .optional()
    .describe("From this file's folder. `NAME.test.yaml` tests `NAME.yaml` by default."),
  set: z.array(z.string()).default([]).describe("As `--set` takes them."),
  environment: z.record(z.string(), z.string()).default({}).describe("All the variables that the config sees."),
  cases: z.array(testCase).min(1).describe("Each runs on a collector of its own."),
});

export type CaseFile = z.output<typeof caseFile>;
export type TestCase = z.output<typeof testCase>;
export type SendStep = z.output<typeof step>;
export type Expectation = z.output<typeof expectation>;
export type Pattern = z.output<typeof pattern>;
