export { readBody } from "./body.js";
export { otlpClientKeys } from "./client-config.js";
export { CODECS, tooLarge } from "./compression.js";
export { grpcClientConfig, grpcEndpoint, OtlpGrpcClient } from "./grpc-client.js";
export { HttpClient, type HttpReply, MAX_REPLY_BYTES, requireSuccess } from "./http-client.js";
export { listen } from "./listen.js";
