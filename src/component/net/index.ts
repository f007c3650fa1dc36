export * from "./auth.js";
export { readBody } from "./body.js";
export * from "./client-config.js";
export { CODECS, type Codec, tooLarge } from "./compression.js";
export { grpcEndpoint, OtlpGrpcClient } from "./grpc-client.js";
export { HttpClient, type HttpReply, MAX_REPLY_BYTES, requireSuccess } from "./http-client.js";
export { isLoopback, listen } from "./listen.js";
export { Reloaded } from "./reloaded.js";
export * from "./tls.js";
