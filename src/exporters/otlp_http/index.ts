import { z } from "zod";
import { httpUrl } from "../../../config/index.js";
import {
  authReferences,
  backendKeys,
  CODECS,
  checkBackend,
  defineExporter,
  ExportError,
  forBackend,
  HttpClient,
  httpClientKeys,
  requireSuccess,
  withBackend,
} from "../../component/index.js";
import { SIGNALS, type Signal, toJsonBytes } from "../../otlp/index.js";
import { rejectedCountOf } from "../../otlp/replies.js";

const signalEndpoint = (signal: Signal) =>
  httpUrl.optional().describe(`The whole URL for ${signal}, in place of \`endpoint\`.`);

const config = z
  .strictObject({
    endpoint: httpUrl.optional().describe("The base URL, to which `/v1/traces`, `/v1/logs` or `/v1/metrics` is added."),
    traces_endpoint: signalEndpoint("traces"),
    logs_endpoint: signalEndpoint("logs"),
    metrics_endpoint: signalEndpoint("metrics"),
    encoding: z.enum(["proto", "json"]).default("proto").describe("The format of request bodies."),
    compression: z
      .enum([...CODECS.keys(), "none", ""])
      .default("gzip")
      .describe("How request bodies are compressed."),
    compression_params: z
      .strictObject({ level: z.int().optional().describe("The codec's level; the default is its fastest.") })
      .optional(),
    ...httpClientKeys,
    ...backendKeys,
  })
  .superRefine(checkBackend("http"))
  .refine(
    (keys) => keys.endpoint ?? SIGNALS.some((signal) => keys[`${signal}_endpoint`]),
    'set "endpoint" to the backend\'s address; a preset supplies the path, never the host',
  );

export default defineExporter({
  type: "otlp_http",
  config,
  references: (config) => authReferences(config),
  async create(given, context) {
    const config = withBackend(given);
    const client = await HttpClient.create(config, context);
    const codec = CODECS.get(config.compression);
    const urls = new Map(SIGNALS.map((signal) => [signal, urlFor(config, signal)]));
    const headers = {
      "content-type": config.encoding === "json" ? "application/json" : "application/x-protobuf",
      ...(codec && { "content-encoding": config.compression }),
    };
    return forBackend(config, context, {
      batching: { metadataKeys: client.metadataKeys },
      async send(batch, abort) {
        const url = urls.get(batch.signal);
        if (!url) throw new ExportError("retry", `set "endpoint" or "${batch.signal}_endpoint"`);
        const body = config.encoding === "json" ? toJsonBytes(batch) : batch.encode();
        const payload = codec ? await codec.compress(body, config.compression_params?.level || undefined) : body;
        const reply = await client.post(url, headers, payload, abort, batch.metadata);
        requireSuccess(reply);
        // Some backends answer in JSON whatever they were sent.
        const encoding = String(reply.headers["content-type"]).includes("json") ? "json" : "proto";
        return { rejected: rejectedCountOf(reply.body, encoding) };
      },
      stop: () => client.close(),
    });
  },
});

function urlFor(keys: z.output<typeof config>, signal: Signal): URL | undefined {
  const whole = keys[`${signal}_endpoint`];
  if (whole) return new URL(whole);
  if (!keys.endpoint) return undefined;
  const url = new URL(keys.endpoint);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/${signal}`;
  return url;
}
