import type { Span } from "../otlp/index.js";

import { BIT, CLUE_BIT } from "./keys.js";
import { NAMES, type Vocabulary } from "./names.js";
import { hasContentEvents, type Reading, readingOf } from "./reading.js";
import { toAmount } from "./source.js";
import type { Concept } from "./step.js";
import { type Target, Translation } from "./translation.js";
import { CORRECTED, inclusiveUsage, totalOf } from "./usage.js";
import type { Writer } from "./writers/draft.js";
import { genAiWriter } from "./writers/gen-ai.js";
import { openInferenceWriter } from "./writers/openinference.js";
import { traceloopWriter } from "./writers/traceloop.js";

export interface TranslateOptions {
  readonly keepSource?: boolean;
  /** By instrumentation scope: whether its input count leaves cached tokens out. */
  readonly excludesCache?: ReadonlyMap<string, boolean>;
}

function target(name: Vocabulary, writer: Writer): Target {
  const concepts = (Object.keys(writer) as Concept[]).map((concept) => ({
    concept,
    needs: CLUE_BIT.get(concept) ?? 0,
  }));
  return { name, bit: BIT[name], writer, concepts };
}

const TARGETS: Readonly<Record<Vocabulary, Target>> = {
  gen_ai: target("gen_ai", genAiWriter),
  openinference: target("openinference", openInferenceWriter),
  traceloop: target("traceloop", traceloopWriter),
};

/**
 * Rewrites a GenAI span in a vocabulary. A source key goes only once its value is represented.
 * Returns how many attributes of other vocabularies stay because theirs is not.
 */
export function translate(span: Span, to: Vocabulary, options: TranslateOptions = {}): number {
  let reading = readingOf(span);
  if (reading?.index.hasTokenDetails && correctUsage(span, reading, options)) reading = readingOf(span);
  if (!reading) return 0;
  const goal = TARGETS[to];
  if (!(reading.index.foreign & goal.bit) && !hasContentEvents(span)) return 0;
  // SDKs also stamp their context on the HTTP and database spans that run within a step.
  if (reading.kind === "other" && !reading.find("activity") && !reading.find("input") && !reading.find("usage"))
    return 0;
  const translation = new Translation(span, reading, goal);
  for (const { concept, needs } of goal.concepts)
    if ((reading.index.clues & needs) === needs) translation.carry(concept);
  // The reading holds all the parsed history, which would otherwise live as long as the batch.
  span.memo = undefined;
  return translation.apply(options.keepSource ?? false);
}

/** Corrects the counts where they stand, so that every copy and every later reader has the same. */
function correctUsage(span: Span, reading: Reading, { excludesCache }: TranslateOptions): boolean {
  const found = reading.find("usage");
  if (!found) return false;
  const stated = excludesCache?.get(span.scope.name);
  const usage = inclusiveUsage(found, stated);
  if (usage === found.value && (stated === undefined || usage === inclusiveUsage(found))) return false;
  const corrections = [
    ["inputTokens", found.value.input, usage.input],
    ["outputTokens", found.value.output, usage.output],
    ["totalTokens", totalOf(found.value), totalOf(usage)],
  ] as const;
  for (const [field, reported, corrected] of corrections)
    for (const key of Object.values(NAMES[field]).flat())
      if (corrected !== undefined && reported !== undefined && toAmount(span.attributes.get(key)) === reported)
        span.attributes.set(key, corrected);
  span.attributes.set(CORRECTED, true);
  return true;
}
