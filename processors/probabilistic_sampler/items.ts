/** Where spans and log records keep their sampling fields. */
import {
  Double,
  formatRandomness,
  formatThreshold,
  type LogRecord,
  NEVER_SAMPLE,
  parseRandomness,
  parseThreshold,
  type Span,
  TraceState,
  thresholdOf,
  type Value,
} from "agentcol";
import type { Config } from "./config.js";
import type { Sampler } from "./sampler.js";

const THRESHOLD = "sampling.threshold";
const RANDOMNESS = "sampling.randomness";

export function keepsSpan(sampler: Sampler, span: Span): boolean {
  const { traceId } = span;
  const sampling = TraceState.parse(span.traceState);
  const priority = spanPriority(span.attributes.get("sampling.priority"));
  const outcome = sampler.sample({ sampling, traceId, priority, hashed: () => Buffer.from(traceId, "hex") });
  if (outcome === "kept") span.traceState = String(sampling);
  return outcome !== "dropped";
}

export function keepsLogRecord(sampler: Sampler, record: LogRecord, config: Config): boolean {
  const { traceId, attributes } = record;
  const thresholdText = attributes.getString(THRESHOLD) ?? "";
  const randomnessText = attributes.getString(RANDOMNESS) ?? "";
  const sampling = { threshold: parseThreshold(thresholdText), randomness: parseRandomness(randomnessText) };
  const malformed =
    (thresholdText !== "" && sampling.threshold === undefined) ||
    (randomnessText !== "" && sampling.randomness === undefined);
  const named = (key: string) => (key === "" ? undefined : attributes.getExact(key));
  const outcome = sampler.sample({
    sampling: malformed ? undefined : sampling,
    traceId,
    priority: logPriority(named(config.sampling_priority), config.sampling_precision),
    hashed: () =>
      config.attribute_source === "traceID" && traceId !== ""
        ? Buffer.from(traceId, "hex")
        : bytesOf(named(config.from_attribute) ?? null),
  });
  if (outcome === "kept") {
    const { randomness, threshold = 0n } = sampling;
    if (randomness !== undefined && randomnessText === "") attributes.set(RANDOMNESS, formatRandomness(randomness));
    attributes.set(THRESHOLD, formatThreshold(threshold));
  }
  return outcome !== "dropped";
}

/** Zero drops the span, and a positive number keeps it. */
function spanPriority(value: Value | undefined): bigint | undefined {
  const priority = typeof value === "string" && /^\S+$/.test(value) ? Number(value) : value;
  if (typeof priority !== "number" && typeof priority !== "bigint") return undefined;
  if (priority > 0) return 0n;
  return priority === 0 ? NEVER_SAMPLE : undefined;
}

function logPriority(value: Value | undefined, precision: number): bigint | undefined {
  const percentage = value instanceof Double ? value.value : value;
  const valid = typeof percentage === "number" && percentage > 0 && percentage <= 100;
  return valid ? thresholdOf(percentage / 100, precision) : undefined;
}

function bytesOf(value: Value): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (value instanceof Double) return bytesOf(value.value);
  if (typeof value !== "object") return Buffer.from(String(value));
  const plain = (_: string, inner: unknown) => (typeof inner === "bigint" ? Number(inner) : inner);
  return Buffer.from(value === null ? "" : JSON.stringify(value, plain));
}
