import { z } from "agentcol";

const rate = z.number().nonnegative();

const price = z.strictObject({
  model: z.string().min(1).describe("The model's name. A `*` at its end stands for any rest."),
  provider: z.string().optional().describe("Only for this provider, by its GenAI name, such as `azure.ai.openai`."),
  input: rate.describe("US dollars for a million input tokens."),
  output: rate.default(0).describe("US dollars for a million output tokens."),
  cache_read: rate.optional().describe("For a million tokens read from the cache; by default as `input`."),
  cache_write: rate.optional().describe("For a million tokens written to the cache; by default as `input`."),
});
export type Price = z.output<typeof price>;

export const config = z.strictObject({
  prices: z.array(price).default([]).describe("Your own prices. The first that matches wins over the built-in table."),
  overwrite: z.boolean().default(false).describe("Replace a cost that the sender reported."),
});
