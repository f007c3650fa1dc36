import { z } from "zod";
import { address, duration, headers, lacking, noEffect } from "../../../config/index.js";
import { authConfig, CODECS, tlsServerConfig } from "../../component/index.js";

const urlPath = (signal: string) =>
  z
    .string()
    .default(`/v1/${signal}`)
    .transform((path) => (path.startsWith("/") ? path : `/${path}`))
    .describe(`Where ${signal} are posted.`);

const server = (endpoint: string) => ({
  endpoint: address.prefault(endpoint).describe("Where to listen."),
  transport: z.enum(["tcp"]).optional().meta({ compatibility: "no effect" }),
  tls: tlsServerConfig.optional(),
  auth: authConfig.describe("An extension that checks each request."),
  include_metadata: z
    .boolean()
    .default(false)
    .describe("Keep the request's headers with its data, for `from_context`."),
  read_timeout: duration.prefault("1m").describe("How long a request may take to arrive; 0 for no limit."),
  middlewares: lacking("write a plugin"),
});

const grpc = z.strictObject({
  ...server("localhost:4317"),
  max_recv_msg_size_mib: z.number().positive().default(64).describe("The largest request, counted after inflation."),
  max_concurrent_streams: z.int().positive().default(1000).describe("Calls at once on one connection."),
  keepalive: z
    .strictObject({
      server_parameters: z
        .strictObject({
          max_connection_idle: duration.prefault("5m").describe("Close a connection after this long without traffic."),
          max_connection_age: duration
            .prefault("0")
            .describe("Ask clients to reconnect after this long, which spreads them over replicas."),
          max_connection_age_grace: noEffect,
          time: noEffect,
          timeout: noEffect,
        })
        .prefault({}),
      enforcement_policy: noEffect,
    })
    .prefault({}),
  read_buffer_size: noEffect,
  write_buffer_size: noEffect,
});

const cors = z.strictObject({
  allowed_origins: z.array(z.string()).default([]).describe("Pages that may send. `*` stands for any text."),
  allowed_headers: z
    .array(z.string())
    .default([])
    .describe("Request headers that they may set, besides `Content-Type`."),
  exposed_headers: z.array(z.string()).default([]).describe("Response headers that they may read."),
  max_age: z.int().nonnegative().default(0).describe("Seconds for which a browser may keep the answer."),
});

const http = z.strictObject({
  ...server("localhost:4318"),
  max_request_body_size: z
    .int()
    .positive()
    .default(64 << 20)
    .describe("The largest request in bytes, counted after inflation."),
  traces_url_path: urlPath("traces"),
  logs_url_path: urlPath("logs"),
  metrics_url_path: urlPath("metrics"),
  cors: cors.optional(),
  response_headers: headers.describe("Added to every response."),
  compression_algorithms: z
    .array(z.enum(["", "identity", ...CODECS.keys()]))
    .optional()
    .describe("The encodings to accept; all by default."),
  read_header_timeout: duration.prefault("30s").describe("How long a request's headers may take to arrive."),
  // Longer than clients keep an idle connection, so that they never send on one that we are closing.
  idle_timeout: duration.prefault("2m").describe("Close a connection after this long without a request."),
  write_timeout: noEffect,
  keepalive: noEffect,
});

export const config = z.strictObject({
  protocols: z
    .strictObject({ grpc: grpc.optional(), http: http.optional() })
    .refine(({ grpc, http }) => grpc ?? http, 'list "grpc:", "http:" or both')
    .prefault({ grpc: {}, http: {} })
    .describe("Only the protocols listed here listen."),
});

export type GrpcConfig = z.output<typeof grpc>;
export type HttpConfig = z.output<typeof http>;
export type CorsConfig = z.output<typeof cors>;
