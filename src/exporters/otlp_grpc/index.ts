import {
  authReferences,
  backendKeys,
  checkBackend,
  defineExporter,
  forBackend,
  grpcClientConfig,
  grpcEndpoint,
  OtlpGrpcClient,
  withBackend,
} from "../../component/index.js";

export default defineExporter({
  type: "otlp_grpc",
  config: grpcClientConfig
    .extend({ endpoint: grpcEndpoint.describe("The backend's host and port."), ...backendKeys })
    .superRefine(checkBackend("grpc")),
  references: (config) => authReferences(config),
  create(config, context) {
    const client = new OtlpGrpcClient(config.endpoint, withBackend(config), context);
    return forBackend(config, context, {
      batching: { metadataKeys: client.metadataKeys },
      send: (batch, abort) => client.send(batch, abort),
      stop: () => client.close(),
    });
  },
});
