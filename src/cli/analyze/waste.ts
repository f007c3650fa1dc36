import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Message, Step } from "../../genai/index.js";
import type { Span } from "../../otlp/index.js";
import type { Loss, Waste } from "./report.js";

/** OpenAI and Anthropic cache no shorter prefix, and keep one for at least this long by default. */
const MIN_PREFIX_TOKENS = 1024;
const CACHE_LIFE = 5 * 60_000;
const REMEMBERED = 100_000;

/** What a model's cache would have saved on this many input tokens, in US dollars. */
export type CacheSaving = (model: ModelName, tokens: number) => Promise<number>;
export type ModelName = Pick<Step, "provider" | "model">;

/** Finds model calls that repeat a whole prompt, and those that pay in full for a prefix sent just before. */
export class WasteFinder {
  private readonly prompts = new LRUCache<string, true>({ max: REMEMBERED });
  /** When each prefix was last sent. */
  private readonly prefixes = new LRUCache<string, number>({ max: REMEMBERED });
  private readonly repeats: Loss = { calls: 0, tokens: 0, cost: 0 };
  private readonly misses = new Map<string, ModelName & { calls: number; tokens: number }>();
  private readable = 0;
  private unreported = 0;

  observe(span: Span, step: Step): void {
    const { input, usage, provider, model } = step;
    // A retry of a failed call is no waste, and a prompt that was cut short may only look like another.
    if (span.failed || span.droppedAttributesCount > 0 || !input?.length || !input.every(isKnown)) return;
    this.readable++;
    const { digest, sentShare } = this.follow(step, input, Number(span.startTime / 1_000_000n));
    const prompt = digest + hash("sha1", JSON.stringify(step.parameters ?? {}), "base64");
    if (this.prompts.get(prompt)) {
      this.repeats.calls++;
      this.repeats.tokens += (usage?.input ?? 0) + (usage?.output ?? 0);
      this.repeats.cost += step.cost ?? 0;
      return;
    }
    this.prompts.set(prompt, true);

    const reusable = Math.round((usage?.input ?? 0) * sentShare);
    if (reusable < MIN_PREFIX_TOKENS) return;
    if (usage?.cacheRead === undefined) this.unreported++;
    // The prefix's tokens are estimated from its characters, so only a clear shortfall counts.
    else if (usage.cacheRead < reusable / 2) {
      const key = `${provider} ${model}`;
      const { calls = 0, tokens = 0 } = this.misses.get(key) ?? {};
      this.misses.set(key, { provider, model, calls: calls + 1, tokens: tokens + reusable - usage.cacheRead });
    }
  }

  async report(savingOn: CacheSaving): Promise<Waste> {
    const missed: Loss = { calls: 0, tokens: 0, cost: 0 };
    for (const miss of this.misses.values()) {
      missed.calls += miss.calls;
      missed.tokens += miss.tokens;
      missed.cost += await savingOn(miss, miss.tokens);
    }
    return {
      readable_calls: this.readable,
      repeated_prompts: this.repeats,
      missed_prefix_cache: missed,
      cache_unreported_calls: this.unreported,
    };
  }

  /** Remembers each prefix of whole messages. Returns the prompt's digest, and the share of it that was just sent. */
  private follow(step: Step, input: readonly Message[], time: number): { digest: string; sentShare: number } {
    let digest = step.model ?? "";
    let characters = 0;
    let sent = 0;
    for (const piece of [step.toolDefinitions ?? [], ...input]) {
      const text = JSON.stringify(piece);
      digest = hash("sha1", digest + text, "base64");
      characters += text.length;
      if (Math.abs(time - (this.prefixes.get(digest) ?? Number.NaN)) <= CACHE_LIFE) sent = characters;
      this.prefixes.set(digest, time);
    }
    return { digest, sentShare: sent / characters };
  }
}

function isKnown({ parts }: Message): boolean {
  return (
    parts.length > 0 &&
    parts.every((part) => {
      if (part.type === "tool_call") return part.arguments !== undefined;
      if (part.type === "tool_result") return part.result !== undefined;
      return part.type === "other" || part.content !== undefined;
    })
  );
}
