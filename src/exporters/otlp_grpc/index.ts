import { defineExporter, grpcClientConfig, grpcEndpoint, OtlpGrpcClient } from "../../component/index.js";

export default defineExporter({
  type: "otlp_grpc",
  config: grpcClientConfig.extend({ endpoint: grpcEndpoint.describe("The backend's host and port.") }),
  create(config) {
    const client = new OtlpGrpcClient(config.endpoint, config);
    return { send: (batch, abort) => client.send(batch, abort), stop: () => client.close() };
  },
});
