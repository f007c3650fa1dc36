/** `backend:` on the OTLP exporters: one word for a vendor's vocabulary, path, headers and limits. */
import { z } from "zod";
import { secret } from "../../../config/index.js";
import { stepOf, translate } from "../../genai/index.js";
import type { Context } from "../context.js";
import { SetupError } from "../errors.js";
import type { Exporter } from "../exporter.js";
import { type BackendName, PRESETS } from "./presets.js";

const headerText = (text: z.ZodString) => text.trim().regex(/^[\x20-\x7e]+$/, "expected printable ASCII text");

export const backendKeys = {
  backend: z
    .enum(Object.keys(PRESETS) as BackendName[])
    .optional()
    .describe("The vendor behind the endpoint. It sets the vocabulary, path, headers and request size."),
  api_key: headerText(secret)
    .optional()
    .describe("With `backend`: its key. `PUBLIC:SECRET` for Langfuse, and `USER:TOKEN` for Grafana Cloud."),
  project: headerText(z.string())
    .optional()
    .describe("With `backend`: the Phoenix or LangSmith project, Honeycomb dataset or Tempo tenant."),
};

type BackendConfig = z.output<z.ZodObject<typeof backendKeys>> & {
  readonly endpoint?: string;
  readonly encoding?: string;
  readonly headers: Readonly<Record<string, string>>;
};

/** For `superRefine`: refuses what the backend would. */
export function checkBackend(protocol: "http" | "grpc") {
  return (config: BackendConfig, context: z.RefinementCtx): void => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    const { backend } = config;
    const preset = backend && PRESETS[backend];
    const lacks = preset ? `is not a setting of ${backend}` : 'needs "backend"';
    if (config.api_key && !preset?.key) refuse("api_key", lacks);
    if (config.project && !preset?.project) refuse("project", lacks);
    if (preset && protocol === "grpc" && !preset.takesGrpc)
      refuse("backend", `${backend} takes no gRPC: use otlp_http`);
    if (preset && config.encoding === "json" && !preset.takesJson) refuse("encoding", `${backend} takes only "proto"`);
    if (backend === "langfuse" && config.api_key?.includes(":") === false)
      refuse("api_key", "expected the public key, a colon and the secret key");
  };
}

/** The config with the backend's headers, under any that it states, and with its path after an HTTP endpoint. */
export function withBackend<C extends BackendConfig>(config: C): C {
  if (!config.backend) return config;
  const { path, headers, key, project } = PRESETS[config.backend];
  const { endpoint, api_key } = config;
  return {
    ...config,
    endpoint: endpoint && path ? endingIn(endpoint, path) : endpoint,
    headers: {
      ...headers,
      ...(api_key && key?.(api_key)),
      ...(config.project && project?.(config.project)),
      ...config.headers,
    },
  };
}

function endingIn(endpoint: string, path: string): string {
  const url = new URL(endpoint);
  const base = url.pathname.replace(/\/$/, "");
  url.pathname = base.endsWith(path) ? base : base + path;
  return url.href;
}

/** The exporter, sending what the backend reads in requests of a size that it takes. */
export function forBackend({ backend }: BackendConfig, context: Context, exporter: Exporter): Exporter {
  if (!backend) return exporter;
  const { vocabulary, adapt, signals, maxRequestBytes } = PRESETS[backend];
  const untranslated = untranslatedCounter(context);
  return {
    ...exporter,
    batching: { ...exporter.batching, maxBytes: maxRequestBytes },
    start() {
      const misled = context
        .pipelines()
        .find(({ signal, exporters }) => exporters.includes(context.id) && !signals.includes(signal));
      if (misled)
        throw new SetupError(
          `${backend} takes no ${misled.signal}: remove ${context.id} from the pipeline ${misled.id}`,
        );
      return exporter.start?.();
    },
    prepare(batch) {
      if (batch.signal !== "traces") return batch;
      let left = 0;
      for (const span of batch) {
        left += translate(span, vocabulary);
        const step = adapt && stepOf(span);
        if (step && step.kind !== "other") adapt(span, step);
      }
      untranslated.inc(left);
      return batch;
    },
  };
}

/** Counts what `translate` returns. */
export function untranslatedCounter({ id, meter }: Pick<Context, "id" | "meter">): { inc(count: number): void } {
  const help =
    "Attributes left as they came, since the target vocabulary cannot express them or they could not be parsed.";
  return meter.counter("agentcol_untranslated_attributes_total", help, ["component"]).labels({ component: id });
}
