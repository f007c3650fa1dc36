import { defineProcessor, translate, VOCABULARIES, z } from "agentcol";

export default defineProcessor({
  type: "translate",
  config: z.strictObject({
    to: z.enum(VOCABULARIES).describe("The vocabulary to write."),
    keep_source: z.boolean().default(false).describe("Keep the attributes that were translated."),
  }),
  create: ({ to, keep_source }) => ({
    traces(batch) {
      for (const span of batch) translate(span, to, keep_source);
      return batch;
    },
  }),
});
