import type { Span, Value } from "../otlp/index.js";
import { type Reading, readingOf } from "./reading.js";
import type { Concept } from "./step.js";
import { genAiWriter } from "./writers/gen-ai.js";
import { openInferenceWriter } from "./writers/openinference.js";
import { traceloopWriter } from "./writers/traceloop.js";
import type { Writer, Written } from "./writers/writer.js";

export const VOCABULARIES = ["gen_ai", "openinference", "traceloop"] as const;
export type Vocabulary = (typeof VOCABULARIES)[number];

const WRITERS: Readonly<Record<Vocabulary, Writer>> = {
  gen_ai: genAiWriter,
  openinference: openInferenceWriter,
  traceloop: traceloopWriter,
};

/** Rewrites a GenAI span in the target vocabulary. A source key goes only once its value is written. */
export function translate(span: Span, target: Vocabulary, keepSource: boolean): void {
  const reading = readingOf(span);
  if (!reading) return;
  const writer = WRITERS[target];
  const represented = new Set<string>();
  const attributes = new Map<string, Value>();
  for (const concept of Object.keys(writer) as Concept[]) {
    const written = write(reading, writer, concept);
    if (!written) continue;
    if (!keepSource) for (const key of reading.find(concept)?.keys ?? []) represented.add(key);
    for (const [key, value] of written) if (value !== undefined) attributes.set(key, value);
  }
  span.attributes.retain((key) => !represented.has(key) && !attributes.has(key));
  for (const [key, value] of attributes) span.attributes.append(key, value);
}

function write<C extends Concept>(reading: Reading, writer: Writer, concept: C): Written | undefined {
  const found = reading.find(concept);
  return found && writer[concept]?.(found.value, reading);
}
