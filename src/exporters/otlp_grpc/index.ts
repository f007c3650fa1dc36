import {
  authReferences,
  defineExporter,
  grpcClientConfig,
  grpcEndpoint,
  OtlpGrpcClient,
} from "../../component/index.js";

export default defineExporter({
  type: "otlp_grpc",
  config: grpcClientConfig.extend({ endpoint: grpcEndpoint.describe("The backend's host and port.") }),
  references: (config) => authReferences(config),
  create(config, context) {
    const client = new OtlpGrpcClient(config.endpoint, config, context);
    return {
      batching: { metadataKeys: client.metadataKeys },
      send: (batch, abort) => client.send(batch, abort),
      stop: () => client.close(),
    };
  },
});
