import { z } from "zod";
import { duration, lacking } from "../../../config/index.js";
import { exporterSettings, grpcClientConfig, grpcEndpoint } from "../../component/index.js";

const DEFAULT_PORT = 4317;
const { timeout, retry_on_failure, sending_queue } = exporterSettings.shape;
const OVERRIDE = "Takes the place of the exporter's key of the same name.";

const otlp = grpcClientConfig.extend({
  endpoint: lacking("the resolver names the backends"),
  timeout: timeout.unwrap().optional().describe(OVERRIDE),
  retry_on_failure: retry_on_failure.unwrap().optional().describe(OVERRIDE),
  sending_queue: sending_queue.unwrap().optional().describe(OVERRIDE),
});

const hostname = z
  .string()
  .transform((text) => (/:\d+$/.test(text) ? text : `${text}:${DEFAULT_PORT}`))
  .pipe(grpcEndpoint);

const positive = (schema: typeof duration) => schema.refine((milliseconds) => milliseconds > 0, "must be above zero");

const resolver = z
  .strictObject({
    static: z
      .strictObject({ hostnames: z.array(hostname).min(1).describe("Each `host` or `host:port`.") })
      .optional()
      .describe("A fixed list of backends."),
    dns: z
      .strictObject({
        hostname: z.string().min(1).describe("A name with one address for each backend."),
        port: z.coerce.number().int().min(1).max(65535).default(DEFAULT_PORT).describe("The backends' port."),
        interval: positive(duration).prefault("5s").describe("How often the name is looked up."),
        timeout: positive(duration).prefault("1s").describe("How long start-up waits for the first answer."),
      })
      .optional()
      .describe("Backends found by name."),
    k8s: lacking("use the dns resolver with a headless service"),
    aws_cloud_map: lacking("use the dns resolver with the service's DNS name"),
  })
  .refine((keys) => !keys.static !== !keys.dns, 'set one of "static" and "dns"');

export const config = z
  .strictObject({
    routing_key: z
      .enum(["traceID", "service", "attributes"])
      .default("traceID")
      .describe("What stays together. Data with no trace id goes by service."),
    routing_attributes: z
      .array(z.string())
      .default([])
      .describe("For `routing_key: attributes`; each is looked up on the resource, the scope, then the item."),
    protocol: z
      .strictObject({ otlp: otlp.prefault({}).describe("The keys of the `otlp_grpc` exporter, for every backend.") })
      .prefault({})
      .describe("How the backends are reached."),
    resolver: resolver.describe("Where the list of backends comes from."),
  })
  .refine((keys) => (keys.routing_key === "attributes") === keys.routing_attributes.length > 0, {
    path: ["routing_attributes"],
    error: '"routing_attributes" and "routing_key: attributes" go together',
  });
export type BalancerConfig = z.output<typeof config>;
