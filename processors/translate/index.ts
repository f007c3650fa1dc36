import { defineProcessor, type Span, translate, untranslatedCounter, VOCABULARIES, z } from "agentcol";

const config = z.strictObject({
  to: z.enum(VOCABULARIES).describe("The vocabulary to write."),
  keep_source: z.boolean().default(false).describe("Keep the attributes that were translated."),
  rename: z
    .record(z.string().min(1), z.string().min(1))
    .default({})
    .describe(
      "Your own attributes, each with its name in any known vocabulary. They are then translated like the rest.",
    ),
  input_excludes_cache: z
    .record(z.string(), z.boolean())
    .default({})
    .describe("By instrumentation scope name: whether its input token count leaves cached tokens out."),
});

export default defineProcessor({
  type: "translate",
  config,
  create({ to, keep_source, rename, input_excludes_cache }, context) {
    const options = { keepSource: keep_source, excludesCache: new Map(Object.entries(input_excludes_cache)) };
    const renames = Object.entries(rename);
    const untranslated = untranslatedCounter(context);

    function applyRenames({ attributes }: Span): void {
      for (const [from, name] of renames) {
        const value = attributes.getExact(from);
        if (value === undefined || attributes.has(name)) continue;
        attributes.append(name, value);
        if (!keep_source) attributes.delete(from);
      }
    }

    return {
      traces(batch) {
        let left = 0;
        for (const span of batch) {
          applyRenames(span);
          left += translate(span, to, options);
        }
        untranslated.inc(left);
        return batch;
      },
    };
  },
});
