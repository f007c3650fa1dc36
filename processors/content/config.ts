import { CONTENT_TOPICS, type ContentTopic, duration, httpUrl, secret, z } from "agentcol";

const TOPIC_TEXTS: Readonly<Record<ContentTopic, string>> = {
  inputs: "All that went into a step: messages, prompts, tool arguments, queries and tool definitions.",
  outputs: "All that came out of a step: messages, tool results and documents.",
  input_messages: "The content of the messages that a model was sent.",
  output_messages: "The content of the messages that a model answered with.",
  input_text: "The text, tool arguments and tool results in input messages.",
  output_text: "The text and tool arguments in output messages.",
  input_images: "Images and other media in input messages.",
  prompts: "Completion prompts, and prompt templates with their variables.",
  choices: "Completion choices.",
  llm_tools: "The definitions of tools.",
  llm_invocation_parameters: "Request parameters kept as JSON, and stop sequences.",
  embeddings_text: "The texts that were embedded.",
  embeddings_vectors: "Embedding vectors.",
  documents: "The content of retrieved documents.",
  metadata: "Free-form metadata, tags and request headers.",
  errors: "Exception messages, stack traces and status messages, which often quote a prompt.",
};

const switches = Object.fromEntries(
  CONTENT_TOPICS.map((topic) => [
    `hide_${topic}`,
    z.boolean().optional().describe(`For \`drop\`. ${TOPIC_TEXTS[topic]}`),
  ]),
) as Record<`hide_${ContentTopic}`, z.ZodOptional<z.ZodBoolean>>;

const s3 = z.strictObject({
  bucket: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]+$/, "not a valid bucket name")
    .describe("A bucket that exists."),
  prefix: z
    .string()
    .regex(/^[\w./=-]*$/, "may hold only letters, digits and . / = _ -")
    .default("")
    .describe("What each object's key starts with, such as `prompts/`."),
  region: z
    .string()
    .regex(/^[\w-]+$/, "not a valid region")
    .default("us-east-1")
    .describe("The bucket's region."),
  endpoint: httpUrl.optional().describe("The URL of an S3-compatible server, in place of AWS."),
  access_key_id: z.string().min(1).describe("The key's id."),
  secret_access_key: secret.min(1).describe("The key's secret."),
  session_token: secret.optional().describe("For temporary credentials."),
  timeout: duration.prefault("30s").describe("The time limit for storing one object."),
});
export type S3Config = z.output<typeof s3>;

const keys = z.strictObject({
  mode: z
    .enum(["keep", "drop", "offload"])
    .default("keep")
    .describe("Leave content as it is, replace it with `__REDACTED__`, or store it elsewhere and leave its URI."),
  ...switches,
  min_bytes: z.int().nonnegative().optional().describe("For `offload`: smaller content stays. By default none does."),
  directory: z
    .string()
    .min(1)
    .optional()
    .describe("For `offload`: the folder to write to, by default `./agentcol-content`."),
  s3: s3.optional().describe("For `offload`: a bucket to write to, in place of a folder."),
});

export const config = keys.superRefine((given, context) => {
  const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  for (const [key, value] of Object.entries(given)) {
    const mode = key.startsWith("hide_") ? "drop" : "offload";
    if (key !== "mode" && value !== undefined && given.mode !== mode) refuse(key, `needs "mode: ${mode}"`);
  }
  if (given.directory && given.s3) refuse("s3", 'set either "directory" or "s3"');
});
export type Config = z.output<typeof config>;
