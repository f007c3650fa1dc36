import { type BaseContext, duration, z } from "agentcol";
import type { Baselines } from "./baselines.js";
import { pluginRule } from "./plugins.js";
import type { Rule } from "./rule.js";
import { budgetExceededOptions, budgetsConfig } from "./signatures/budget-exceeded.js";
import { dataLeak, dataLeakOptions } from "./signatures/data-leak.js";
import { errorCascade, errorCascadeOptions } from "./signatures/error-cascade.js";
import { guardrailBlock, guardrailBlockOptions } from "./signatures/guardrail-block.js";
import { memoryCorruption, memoryCorruptionOptions } from "./signatures/memory-corruption.js";
import { promptCacheMiss, promptCacheMissOptions } from "./signatures/prompt-cache-miss.js";
import { promptInjection, promptInjectionOptions } from "./signatures/prompt-injection.js";
import { ragStarvation, ragStarvationOptions } from "./signatures/rag-starvation.js";
import { runaway, runawayOptions } from "./signatures/runaway.js";
import { toolLoop, toolLoopOptions } from "./signatures/tool-loop.js";
import { ungroundedAnswer, ungroundedAnswerOptions } from "./signatures/ungrounded-answer.js";

const UNKNOWN_PLACE = /\{(?!(?:trace_id|span_id|service|session_id)\})\w+\}/;

export const detectConfig = z.strictObject({
  notify: z.array(z.string()).default([]).describe("The exporters that get alerts."),
  trace_url: z
    .string()
    .regex(/^https?:\/\/\S+$/, "expected a URL that starts with http:// or https://")
    .refine((url) => !UNKNOWN_PLACE.test(url), "the placeholders are {trace_id}, {span_id}, {service} and {session_id}")
    .optional()
    .describe("The link in each alert, with `{trace_id}`, `{span_id}`, `{service}` or `{session_id}` in it."),
  budgets: budgetsConfig,
  signatures: z
    .strictObject({
      tool_loop: toolLoopOptions,
      rag_starvation: ragStarvationOptions,
      guardrail_block: guardrailBlockOptions,
      prompt_injection: promptInjectionOptions,
      data_leak: dataLeakOptions,
      memory_corruption: memoryCorruptionOptions,
      error_cascade: errorCascadeOptions,
      ungrounded_answer: ungroundedAnswerOptions,
      prompt_cache_miss: promptCacheMissOptions,
      budget_exceeded: budgetExceededOptions,
      runaway: runawayOptions,
    })
    .prefault({})
    .describe("Each signature's switch, severity and thresholds."),
  settle: duration.prefault("1s").describe("How long rules about sequence wait for spans that arrive out of order."),
  silence: duration.prefault("30s").describe("How long rules about absence wait when no root span comes."),
  max_hold: duration.prefault("40s").describe("The longest that a suspect span, or its root, waits to be marked."),
  retention: duration.prefault("15m").describe("How long a silent trace with no root is remembered."),
  max_traces: z.int().positive().default(100_000).describe("The most traces followed at once; the stalest go first."),
});
export type DetectConfig = z.output<typeof detectConfig>;

/** The rules that are switched on, then the plugins'. */
export function rulesFor({ signatures }: DetectConfig, baselines: Baselines, context: BaseContext): Rule[] {
  const builtIn: Rule[] = [
    toolLoop(signatures.tool_loop),
    ragStarvation(signatures.rag_starvation),
    guardrailBlock(signatures.guardrail_block),
    promptInjection(signatures.prompt_injection),
    dataLeak(signatures.data_leak),
    memoryCorruption(signatures.memory_corruption),
    errorCascade(signatures.error_cascade),
    ungroundedAnswer(signatures.ungrounded_answer),
    promptCacheMiss(signatures.prompt_cache_miss),
    runaway(signatures.runaway, baselines),
  ];
  return [
    ...builtIn.filter(({ name }) => signatures[name as keyof typeof signatures].enabled),
    ...context.plugins.signatures.map((signature) => pluginRule(signature, context)),
  ];
}
