import { z } from "zod";
import { headers, httpUrl, lacking, noEffect } from "../../../config/index.js";
import { authConfig } from "./auth.js";
import { tlsClientConfig } from "./tls.js";

const clientKeys = {
  headers: headers.describe("Sent with every request."),
  auth: authConfig.describe("An extension that adds credentials to each request."),
  tls: tlsClientConfig.prefault({}),
  read_buffer_size: noEffect,
  write_buffer_size: noEffect,
  keepalive: noEffect,
  middlewares: lacking("write a plugin"),
};

/** The keys of an exporter that posts with `HttpClient`. */
export const httpClientKeys = {
  ...clientKeys,
  proxy_url: httpUrl
    .meta({ secret: true })
    .optional()
    .describe("In place of `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`."),
  max_conns_per_host: z.int().nonnegative().default(0).describe("The most connections to open; 0 sets no limit."),
  max_idle_conns: noEffect,
  max_idle_conns_per_host: noEffect,
  idle_conn_timeout: noEffect,
  force_attempt_http2: noEffect,
  http2_read_idle_timeout: noEffect,
  http2_ping_timeout: noEffect,
  cookies: lacking("set a fixed cookie in headers"),
};
export type HttpClientConfig = z.output<z.ZodObject<typeof httpClientKeys>>;

/** How to talk OTLP over gRPC, wherever to. */
export const grpcClientConfig = z.strictObject({
  ...clientKeys,
  compression: z.enum(["gzip", "zstd", "snappy", "none", ""]).default("gzip").describe("How messages are compressed."),
  balancer_name: z
    .enum(["round_robin", "pick_first"])
    .default("round_robin")
    .describe("Whether to use every address of the host."),
  authority: z.string().optional().describe("The `:authority` header, if it is not the endpoint."),
  user_agent: z.string().default("agentcol").describe("The `user-agent` header."),
  wait_for_ready: noEffect,
});
export type GrpcClientConfig = z.output<typeof grpcClientConfig>;
