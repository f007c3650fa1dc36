/** Attribute tests as the Collector makes them: a value of another type reads as "", 0 or false. */
import type { Resource, Span, Value } from "agentcol";
import * as ottl from "agentcol/ottl";
import type { SpanTest } from "../reader.js";
import type { Blocks } from "./config.js";

type ValueTest = (value: Value) => boolean;

export function stringTest(block: Blocks["string_attribute"]): SpanTest {
  const values = new Set(block.values.filter((value) => value !== ""));
  const matches = block.enabled_regex_matching ? patternTest(block.values) : (text: string) => values.has(text);
  const textOf = (value: Value) => (typeof value === "string" ? value : "");
  return attributeTest(
    block.key,
    (value) => textOf(value) !== "" && matches(textOf(value)),
    (value) => matches(textOf(value)),
  );
}

export function numericTest({ key, min_value, max_value }: Blocks["numeric_attribute"]): SpanTest {
  const least = min_value || Number.NEGATIVE_INFINITY;
  const most = max_value || Number.POSITIVE_INFINITY;
  return attributeTest(key, (value) => {
    const integer = typeof value === "bigint" || Number.isInteger(value) ? (value as number | bigint) : 0;
    return integer >= least && integer <= most;
  });
}

export function booleanTest(block: Blocks["boolean_attribute"]): SpanTest {
  return attributeTest(block.key, (value) => (value === true) === block.value);
}

function attributeTest(key: string, onSpan: ValueTest, onResource = onSpan): SpanTest {
  const holds = (owner: Span | Resource, test: ValueTest) =>
    owner.hasAttribute(key) && test(owner.attributes.getExact(key) ?? null);
  return (span) => holds(span.resource, onResource) || holds(span, onSpan);
}

function patternTest(sources: readonly string[]): (text: string) => boolean {
  const patterns = sources.map((source) => new ottl.Pattern(source));
  return (text) => patterns.some((pattern) => pattern.test(text));
}
