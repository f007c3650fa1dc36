import { hash } from "node:crypto";
import { newSpanId, newTraceId, tracesRequest } from "./otlp.js";
import { startPipeline } from "./pipeline.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const ERROR = { code: 2 };

/** A policy named after its type, unless it is given a name. */
export const policy = (type, block = undefined, name = type) => ({ name, type, ...(block && { [type]: block }) });
export const errors = policy("status_code", { status_codes: ["ERROR"] }, "errors");
export const chance = (sampling_percentage) => policy("probabilistic", { sampling_percentage }, "chance");
export const isProbe = policy("string_attribute", { key: "url.path", values: ["/healthz"] });
export const noProbes = policy("drop", { drop_sub_policy: [isProbe] }, "no-probes");

/** The same ids in every run. */
export const traceIds = (count, seed = "") =>
  Array.from({ length: count }, (_, index) => hash("md5", `${seed}${index}`));

/** Makes the spans of one trace. */
export function newTrace(id = newTraceId()) {
  const rootId = newSpanId();
  return {
    id,
    root: (span = {}) => ({ traceId: id, spanId: rootId, name: "root", ...span }),
    child: (span = {}) => ({ traceId: id, spanId: newSpanId(), parentSpanId: rootId, name: "child", ...span }),
  };
}

export const policyOf = (span) =>
  span.scope.attributes.find(({ key }) => key === "tailsampling.policy")?.value.stringValue;

/** The sum of a metric's series that have all of `labels`. */
export function metricIn(text, name, labels = {}) {
  const wanted = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return text
    .split("\n")
    .filter((line) => line.startsWith(`${name}{`) && wanted.every((label) => line.includes(label)))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** `startPipeline` with a sampler last, after the processors in `before`. */
export async function startSampler(settings, { before = {}, type = "tail_sampling", ...options } = {}) {
  const pipeline = await startPipeline({ ...before, [type]: settings }, options);
  return {
    ...pipeline,
    sendSpans: (spans, envelope = {}) => pipeline.send(tracesRequest(spans, envelope)),
    names: async (exporter = "out") => (await pipeline.spans(exporter)).map(({ name }) => name).sort(),
    metric: async (name, labels = {}) => metricIn(await pipeline.metrics(), name, labels),
  };
}
