import { z } from "zod";
import { address } from "../../../config/index.js";

const urlPath = (signal: string) =>
  z
    .string()
    .default(`/v1/${signal}`)
    .transform((path) => (path.startsWith("/") ? path : `/${path}`))
    .describe(`Where ${signal} are posted.`);

const grpc = z.strictObject({
  endpoint: address.prefault("localhost:4317").describe("Where to listen."),
  max_recv_msg_size_mib: z.number().positive().default(64).describe("The largest request, counted after inflation."),
});

const http = z.strictObject({
  endpoint: address.prefault("localhost:4318").describe("Where to listen."),
  max_request_body_size: z
    .int()
    .positive()
    .default(64 << 20)
    .describe("The largest request in bytes, counted after inflation."),
  traces_url_path: urlPath("traces"),
  logs_url_path: urlPath("logs"),
  metrics_url_path: urlPath("metrics"),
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
