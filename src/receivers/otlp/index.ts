import { authReferences, defineReceiver } from "../../component/index.js";
import { config } from "./config.js";
import { grpcTransport } from "./grpc.js";
import { httpTransport } from "./http.js";
import { serve } from "./server.js";

export default defineReceiver({
  type: "otlp",
  config,
  followsSignals: true,
  references: ({ protocols }) =>
    Object.entries(protocols).flatMap(([name, server]) => authReferences(server, "protocols", name)),
  create({ protocols: { grpc, http } }, context) {
    const servers = [
      grpc && serve(grpcTransport(grpc, context), grpc, context),
      http && serve(httpTransport(http, context), http, context),
    ].filter((server) => server !== undefined);
    return {
      async start() {
        for (const server of servers) await server.start();
      },
      async stop() {
        await Promise.all(servers.map((server) => server.stop()));
      },
    };
  },
});
