/**
 * Every attribute that differs between vocabularies by its name alone. Each key of a list is read,
 * the first being preferred; the first is also the one that is written.
 */

export const VOCABULARIES = ["gen_ai", "openinference", "traceloop"] as const;
/** A vocabulary that can be written. */
export type Vocabulary = (typeof VOCABULARIES)[number];
export type DialectName = Vocabulary | "vercel" | "langfuse" | "langsmith" | "mlflow" | "logfire";

export type Names = { readonly [D in DialectName]?: readonly string[] };

const table = {
  requestModel: {
    gen_ai: ["gen_ai.request.model"],
    openinference: ["llm.request.model_name"],
    traceloop: ["gen_ai.request.model", "llm.request.model"],
    vercel: ["ai.model.id"],
    langfuse: ["langfuse.observation.model.name"],
    langsmith: ["langsmith.metadata.ls_model_name"],
    mlflow: ["mlflow.llm.model"],
  },
  responseModel: {
    gen_ai: ["gen_ai.response.model"],
    openinference: ["llm.response.model_name"],
    traceloop: ["gen_ai.response.model", "llm.response.model"],
    vercel: ["ai.response.model"],
  },
  responseId: {
    gen_ai: ["gen_ai.response.id"],
    traceloop: ["gen_ai.response.id"],
    vercel: ["ai.response.id"],
  },
  provider: {
    gen_ai: ["gen_ai.provider.name", "gen_ai.system"],
    openinference: ["llm.provider"],
    traceloop: ["gen_ai.system", "llm.vendor"],
    vercel: ["ai.model.provider"],
    langsmith: ["langsmith.metadata.ls_provider"],
    mlflow: ["mlflow.llm.provider"],
  },
  inputTokens: {
    gen_ai: ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"],
    openinference: ["llm.token_count.prompt"],
    traceloop: ["gen_ai.usage.prompt_tokens", "llm.usage.prompt_tokens"],
    vercel: ["ai.usage.inputTokens", "ai.usage.promptTokens", "ai.usage.tokens"],
    logfire: ["gen_ai.aggregated_usage.input_tokens"],
  },
  outputTokens: {
    gen_ai: ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"],
    openinference: ["llm.token_count.completion"],
    traceloop: ["gen_ai.usage.completion_tokens", "llm.usage.completion_tokens"],
    vercel: ["ai.usage.outputTokens", "ai.usage.completionTokens"],
    logfire: ["gen_ai.aggregated_usage.output_tokens"],
  },
  totalTokens: {
    gen_ai: ["gen_ai.usage.total_tokens", "llm.usage.total_tokens"],
    openinference: ["llm.token_count.total"],
    traceloop: ["llm.usage.total_tokens"],
    vercel: ["ai.usage.totalTokens"],
  },
  cacheReadTokens: {
    gen_ai: [
      "gen_ai.usage.cache_read.input_tokens",
      "gen_ai.usage.cache_read_input_tokens",
      "gen_ai.usage.cache_read_tokens",
      "gen_ai.usage.details.cache_read_tokens",
      "gen_ai.usage.details.cache_read_input_tokens",
    ],
    openinference: ["llm.token_count.prompt_details.cache_read"],
    traceloop: ["gen_ai.usage.cache_read_input_tokens", "llm.usage.cache_read_input_tokens"],
    vercel: ["ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"],
    logfire: ["gen_ai.aggregated_usage.cache_read.input_tokens", "gen_ai.aggregated_usage.details.cache_read_tokens"],
  },
  cacheWriteTokens: {
    gen_ai: [
      "gen_ai.usage.cache_creation.input_tokens",
      "gen_ai.usage.cache_write.input_tokens",
      "gen_ai.usage.cache_creation_input_tokens",
      "gen_ai.usage.cache_write_tokens",
      "gen_ai.usage.details.cache_write_tokens",
      "gen_ai.usage.details.cache_creation_input_tokens",
    ],
    openinference: ["llm.token_count.prompt_details.cache_write"],
    traceloop: ["gen_ai.usage.cache_creation_input_tokens", "llm.usage.cache_creation_input_tokens"],
    vercel: ["ai.usage.inputTokenDetails.cacheWriteTokens"],
    logfire: [
      "gen_ai.aggregated_usage.cache_creation.input_tokens",
      "gen_ai.aggregated_usage.details.cache_write_tokens",
    ],
  },
  reasoningTokens: {
    gen_ai: [
      "gen_ai.usage.reasoning.output_tokens",
      "gen_ai.usage.reasoning_tokens",
      "llm.usage.reasoning_tokens",
      "gen_ai.usage.details.reasoning_tokens",
    ],
    openinference: ["llm.token_count.completion_details.reasoning"],
    traceloop: ["gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens"],
    vercel: ["ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"],
    logfire: ["gen_ai.aggregated_usage.reasoning.output_tokens", "gen_ai.aggregated_usage.details.reasoning_tokens"],
  },
  cost: {
    gen_ai: ["gen_ai.usage.cost"],
    openinference: ["llm.cost.total"],
    traceloop: ["gen_ai.usage.cost"],
    logfire: ["operation.cost"],
  },
  toolName: {
    gen_ai: ["gen_ai.tool.name"],
    openinference: ["tool.name"],
    traceloop: ["traceloop.entity.name"],
    vercel: ["ai.toolCall.name"],
  },
  toolCallId: {
    gen_ai: ["gen_ai.tool.call.id"],
    openinference: ["tool.id", "tool_call.id"],
    traceloop: ["gen_ai.tool.call.id"],
    vercel: ["ai.toolCall.id"],
  },
  toolArguments: {
    gen_ai: ["gen_ai.tool.call.arguments", "gen_ai.tool.args"],
    openinference: ["input.value"],
    traceloop: ["traceloop.entity.input"],
    vercel: ["ai.toolCall.args", "ai.toolCall.input"],
    langfuse: ["langfuse.observation.input"],
    langsmith: ["gen_ai.prompt"],
    mlflow: ["mlflow.spanInputs"],
    logfire: ["tool_arguments"],
  },
  toolResult: {
    gen_ai: ["gen_ai.tool.call.result"],
    openinference: ["output.value"],
    traceloop: ["traceloop.entity.output"],
    vercel: ["ai.toolCall.result", "ai.toolCall.output"],
    langfuse: ["langfuse.observation.output"],
    langsmith: ["gen_ai.completion"],
    mlflow: ["mlflow.spanOutputs"],
    logfire: ["tool_response"],
  },
  toolDescription: {
    gen_ai: ["gen_ai.tool.description"],
    openinference: ["tool.description"],
    traceloop: ["gen_ai.tool.description"],
  },
  agentName: {
    gen_ai: ["gen_ai.agent.name"],
    openinference: ["agent.name"],
    traceloop: ["gen_ai.agent.name"],
    logfire: ["agent_name"],
  },
  workflowName: {
    gen_ai: ["gen_ai.workflow.name"],
    traceloop: ["traceloop.workflow.name"],
  },
  session: {
    gen_ai: ["gen_ai.conversation.id"],
    openinference: ["session.id"],
    traceloop: [
      "traceloop.association.properties.session_id",
      "traceloop.association.properties.conversation_id",
      "traceloop.association.properties.thread_id",
    ],
    vercel: ["ai.telemetry.metadata.sessionId"],
    langfuse: ["langfuse.session.id"],
    langsmith: ["langsmith.metadata.session_id", "langsmith.metadata.thread_id", "langsmith.metadata.conversation_id"],
  },
  user: {
    gen_ai: ["user.id", "gen_ai.user", "gen_ai.request.user"],
    openinference: ["user.id"],
    traceloop: ["traceloop.association.properties.user_id", "llm.user"],
    vercel: ["ai.telemetry.metadata.userId"],
    langfuse: ["langfuse.user.id"],
    langsmith: ["langsmith.metadata.user_id"],
  },
  promptName: {
    gen_ai: ["gen_ai.prompt.name"],
    traceloop: ["traceloop.prompt.key"],
    langfuse: ["langfuse.observation.prompt.name"],
  },
  promptVersion: {
    gen_ai: ["gen_ai.prompt.version"],
    openinference: ["llm.prompt_template.version"],
    traceloop: ["traceloop.prompt.version"],
    langfuse: ["langfuse.observation.prompt.version"],
  },
  promptTemplate: {
    openinference: ["llm.prompt_template.template"],
    traceloop: ["traceloop.prompt.template"],
  },
  promptVariables: {
    openinference: ["llm.prompt_template.variables"],
    traceloop: ["traceloop.prompt.template_variables"],
  },
} satisfies Record<string, Names>;

export type Field = keyof typeof table;
export const NAMES: Readonly<Record<Field, Names>> = table;

/** The concepts that are one text under one name. */
export const PLAIN_CONCEPTS = [
  "requestModel",
  "responseModel",
  "responseId",
  "toolDescription",
  "agentName",
  "workflowName",
  "session",
  "user",
  "promptName",
  "promptVersion",
  "promptTemplate",
  "promptVariables",
] as const satisfies readonly Field[];

export interface ParameterNames extends Names {
  /** What providers call it in a request, and so what OpenInference does in `llm.invocation_parameters`. */
  readonly request: readonly string[];
  readonly isDouble?: true;
}

function parameter(name: string, request: string[], legacy: string[] = [], isDouble?: true): [string, ParameterNames] {
  const key = `gen_ai.request.${name}`;
  const vercel = request.map((word) => `ai.settings.${word}`);
  return [name, { gen_ai: [key, ...legacy], traceloop: [legacy[0] ?? key], vercel, request, isDouble }];
}

export const PARAMETERS: ReadonlyMap<string, ParameterNames> = new Map([
  parameter("temperature", ["temperature"], [], true),
  parameter("top_p", ["top_p", "topP"], [], true),
  parameter("top_k", ["top_k", "topK"], ["llm.top_k"], true),
  parameter("max_tokens", ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens", "maxOutputTokens"]),
  parameter("seed", ["seed"]),
  parameter("stop_sequences", ["stop", "stop_sequences", "stopSequences"], ["llm.chat.stop_sequences"]),
  parameter("frequency_penalty", ["frequency_penalty", "frequencyPenalty"], ["llm.frequency_penalty"], true),
  parameter("presence_penalty", ["presence_penalty", "presencePenalty"], ["llm.presence_penalty"], true),
  parameter("choice.count", ["n", "candidate_count"]),
  parameter("stream", ["stream"], ["llm.is_streaming", "gen_ai.is_streaming"]),
]);
