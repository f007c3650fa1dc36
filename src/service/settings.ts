import { z } from "zod";
import { duration, oneOrMany, secret } from "../../config/index.js";
import { storageConfig } from "../store/index.js";
import { clusterConfig } from "../store/shared/config.js";
import { telemetryConfig } from "./telemetry/config.js";
import { workersConfig } from "./workers/config.js";

const ids = z.array(z.string());
const components = z.record(z.string(), z.unknown()).default({});

/** The top level of a config. Each part is checked on its own, so that one fault hides no other. */
export const sections = z.strictObject({
  receivers: components,
  processors: components,
  exporters: components,
  connectors: components,
  extensions: components,
  plugins: ids.default([]).describe("Modules to load: paths from the first config file's folder, or npm packages."),
  service: z.unknown().optional(),
});

export const pipelineConfig = z.strictObject({
  receivers: ids.min(1, "a pipeline needs at least one receiver"),
  processors: ids.default([]),
  exporters: ids.min(1, "a pipeline needs at least one exporter"),
});

export const serviceSettings = z
  .strictObject({
    pipelines: z
      .record(z.string(), z.unknown())
      .refine((pipelines) => Object.keys(pipelines).length > 0, "define at least one pipeline")
      .describe("By id: `traces`, `logs` or `metrics`, with an optional `/name`."),
    extensions: ids.default([]).describe("The extensions to run."),
    secret: oneOrMany(secret.min(16, "a secret needs at least 16 characters; make one with: openssl rand -base64 32"))
      .optional()
      .describe("Keys the store and the pseudonyms. A list holds the newest first."),
    storage: storageConfig.prefault({}),
    shutdown_timeout: duration
      .prefault("5s")
      .describe("How long queues may drain at exit. The rest stays in the store."),
    workers: workersConfig,
    cluster: clusterConfig.optional(),
    telemetry: telemetryConfig.prefault({}),
  })
  .refine(({ cluster, secret }) => !cluster || secret, {
    path: ["cluster"],
    error: "replicas must share a secret; set service.secret",
  });
export type ServiceSettings = z.output<typeof serviceSettings>;
