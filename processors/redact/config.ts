import { duration, z } from "agentcol";
import RE2 from "re2";
import { COUNTRIES, type Country, DEFAULT_COUNTRIES } from "./scan/recognizers/countries.js";

const entity = z.string().regex(/^[A-Z][A-Z\d_]{0,63}$/, "expected an entity type in capitals, such as EMPLOYEE_ID");
const score = z.number().min(0).max(1);
const words = z.array(z.string().min(1));
const plainText = z.string().regex(/^[^"\\\p{Cc}]*$/u, "quotes, backslashes and control characters would break JSON");

const regex = z.string().superRefine((pattern, context) => {
  try {
    new RE2(pattern, "u");
  } catch (error) {
    const message = `not an RE2 pattern (it has no lookaround or backreferences): ${(error as Error).message}`;
    context.addIssue({ code: "custom", message });
  }
});

const operator = z.preprocess(
  (value) => (typeof value === "string" ? { type: value } : value),
  z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("pseudonym").describe("A keyed digest, equal for equal values.") }),
      z.strictObject({
        type: z.literal("replace").describe("A fixed text."),
        new_value: plainText.optional().describe("The text. By default, the entity type in angle brackets."),
      }),
      z.strictObject({
        type: z.literal("mask").describe("One masking character for each character of the value."),
        masking_char: plainText.length(1).default("*").describe("The masking character."),
        keep_last: z.int().min(0).default(0).describe("How many characters show at the end; never more than half."),
      }),
      z.strictObject({ type: z.literal("keep").describe("Leaves the value as it is.") }),
    ])
    .meta({ shortForm: "string" }),
);

const recognizer = z
  .strictObject({
    name: z.string().optional().describe("A note for the reader."),
    supported_entity: entity.describe("The entity type of what it finds."),
    supported_language: z.string().optional().describe("Accepted as in Presidio. A recognizer reads every text."),
    patterns: z
      .array(
        z.strictObject({
          name: z.string().optional().describe("A note for the reader."),
          regex: regex.describe("In RE2's syntax, ignoring case. With a group named `value`, only that is hidden."),
          score: score.default(1).describe("Under `score_threshold`, a match needs a context word."),
        }),
      )
      .default([])
      .describe("Patterns to hide."),
    deny_list: words.default([]).describe("Words and phrases to hide, ignoring case."),
    context: words.default([]).describe("Words that raise a match's score by 0.35, and to at least 0.4."),
    keys: words.default([]).describe("JSON keys and attribute names whose whole value is hidden."),
  })
  .refine(
    ({ patterns, deny_list, keys }) => patterns.length + deny_list.length + keys.length > 0,
    "give it patterns, a deny_list or keys",
  );

const ner = z.strictObject({
  model: z.string().min(1).describe("A token classifier with an ONNX file: a Hugging Face name, or a folder."),
  revision: z.string().optional().describe("The commit to pull. By default, the one that was pulled first."),
  file: z.string().optional().describe("The ONNX file within the model. By default, an 8-bit one if there is one."),
  sha256: z
    .string()
    .regex(/^[\da-f]{64}$/)
    .optional()
    .describe("The hash that the ONNX file must have."),
  threshold: score.default(0.5).describe("The least probability at which a word is hidden."),
  labels: z
    .record(z.string(), entity.nullable())
    .default({})
    .describe("Entity types for the model's labels, such as `ORG: ORGANIZATION`. `null` leaves a label's words."),
  threads: z.int().min(1).default(1).describe("The cores that inference may use."),
  timeout: duration.prefault("60s").describe("How long one call of the model may take before its text is masked."),
});

export const config = z.strictObject({
  countries: z
    .array(z.enum(Object.keys(COUNTRIES) as Country[]))
    .default([])
    .describe(`Countries whose national identifiers are hidden, besides ${DEFAULT_COUNTRIES.join(", ")}.`),
  recognizers: z.array(recognizer).default([]).describe("Your own recognizers, in the shape of Presidio's."),
  score_threshold: score.positive().default(0.4).describe("The least score at which a match is hidden."),
  allow_list: words.default([]).describe("Values that stay, ignoring case. Only a whole match is exempt."),
  allow_patterns: z
    .array(regex)
    .default([])
    .describe("RE2 patterns for values that stay. One must match the whole value."),
  operators: z
    .record(entity, operator)
    .default({})
    .describe("By entity type, or `DEFAULT`: `pseudonym`, `replace`, `mask` or `keep`."),
  audit: z
    .strictObject({
      attributes: z
        .boolean()
        .default(true)
        .describe("Count what was hidden in `agentcol.redacted.<ENTITY>` attributes."),
      log: z.boolean().default(false).describe("Log the entity types hidden in each field, and never a value."),
    })
    .prefault({})
    .describe("The trail that redaction leaves, besides its metrics."),
  memory_mib: z.int().min(0).max(1024).default(32).describe("Memory on each thread for text already scanned."),
  ner: ner.optional().describe("A model that finds names and places in prose. Off unless set."),
});

export type RedactConfig = z.output<typeof config>;
export type NerConfig = z.output<typeof ner>;
export type Operator = z.output<typeof operator>;
