/** Token counts, in the one form that can be summed and priced: see `Usage`. */
import { asText, type Fields, ifKnown, isRecord } from "./json.js";
import { type Field, NAMES } from "./names.js";
import { type Source, toAmount } from "./source.js";
import type { Usage } from "./step.js";

/** Set on a span whose counts were corrected, so that they never are again. */
export const CORRECTED = "agentcol.usage.inclusive";

/** Instrumentation scopes that report a provider's input count as it came, without the cached tokens. */
const EXCLUDING_SCOPES: ReadonlySet<string> = new Set([
  "@traceloop/instrumentation-anthropic",
  "@traceloop/instrumentation-bedrock",
  "opentelemetry.instrumentation.bedrock",
  "openlit.instrumentation.anthropic",
]);

export const USAGE_FIELDS = [
  ["input", "inputTokens"],
  ["output", "outputTokens"],
  ["cacheRead", "cacheReadTokens"],
  ["cacheWrite", "cacheWriteTokens"],
  ["reasoning", "reasoningTokens"],
] as const satisfies readonly [keyof Usage, Field][];

export function totalOf({ input, output }: Usage): number | undefined {
  return input === undefined ? undefined : input + (output ?? 0);
}

/** The counts under the dialect's names, as they were reported. */
export function readUsage(source: Source): Usage | undefined {
  const input = source.amount("inputTokens");
  const output = source.amount("outputTokens");
  if (input === undefined && output === undefined) return undefined;
  const detailed = source.subject.index.hasTokenDetails;
  const usage = {
    input,
    output,
    cacheRead: detailed ? source.amount("cacheReadTokens") : undefined,
    cacheWrite: detailed ? source.amount("cacheWriteTokens") : undefined,
    reasoning: detailed ? source.amount("reasoningTokens") : undefined,
  };
  const total = totalOf(usage);
  source.first(NAMES.totalTokens[source.dialect], (value) => (toAmount(value) === total ? total : undefined));
  return usage;
}

interface Reported {
  readonly value: Usage;
  readonly source: Source;
}

/**
 * The counts with cached tokens inside the input and reasoning ones inside the output; the same
 * object if they were. A part above its whole, or a total that adds it again, proves it to be
 * outside. Nothing proves it to be inside, so the sender's scope decides, or else `excludesCache`.
 */
export function inclusiveUsage({ value: usage, source }: Reported, excludesCache?: boolean): Usage {
  const cached = (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0);
  const reasoning = usage.reasoning ?? 0;
  if ((cached === 0 && reasoning === 0) || source.has(CORRECTED)) return usage;
  const { input = 0, output = 0 } = usage;
  const total = NAMES.totalTokens[source.dialect]?.map((key) => toAmount(source.peek(key))).find(Boolean);
  const surplus = (total ?? 0) - input - output;
  const addCached = cached > 0 && (cached > input || (excludesCache ?? (surplus === cached || leavesCacheOut(source))));
  const addReasoning = reasoning > output || (reasoning > 0 && surplus === reasoning && !addCached);
  if (!addCached && !addReasoning) return usage;
  return {
    ...usage,
    input: addCached ? input + cached : usage.input,
    output: addReasoning ? output + reasoning : usage.output,
  };
}

function leavesCacheOut(source: Source): boolean {
  // The AI SDK counts inclusively since it began to report `inputTokenDetails`.
  if (source.dialect === "vercel")
    return (
      !source.has("ai.usage.inputTokenDetails.cacheReadTokens") &&
      /anthropic|bedrock/.test(asText(source.peek("ai.model.provider")) ?? "")
    );
  return source.dialect !== "langfuse" && EXCLUDING_SCOPES.has(source.subject.item.scope.name);
}

/** A provider's own usage object, as libraries that record whole responses keep it. */
export function providerUsage(usage: unknown): Usage | undefined {
  if (!isRecord(usage)) return undefined;
  const details = (...names: string[]): Fields => names.map((name) => usage[name]).find(isRecord) ?? {};
  const inputDetails = details("prompt_tokens_details", "input_tokens_details", "input_token_details");
  const outputDetails = details("completion_tokens_details", "output_tokens_details", "output_token_details");
  // Anthropic reports these two beside its input count.
  const [read, written] = [toAmount(usage.cache_read_input_tokens), toAmount(usage.cache_creation_input_tokens)];
  const input = toAmount(usage.prompt_tokens ?? usage.input_tokens);
  return ifKnown({
    input: input === undefined ? undefined : input + (read ?? 0) + (written ?? 0),
    output: toAmount(usage.completion_tokens ?? usage.output_tokens),
    cacheRead: read ?? toAmount(inputDetails.cached_tokens ?? inputDetails.cache_read),
    cacheWrite: written ?? toAmount(inputDetails.cache_creation),
    reasoning: toAmount(outputDetails.reasoning_tokens ?? outputDetails.reasoning),
  });
}
