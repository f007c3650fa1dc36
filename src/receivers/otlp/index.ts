import { defineReceiver } from "../../component/index.js";
import { config } from "./config.js";
import { grpcServer } from "./grpc.js";
import { httpServer } from "./http.js";

export default defineReceiver({
  type: "otlp",
  config,
  create({ protocols: { grpc, http } }, context) {
    const servers = [grpc && grpcServer(grpc, context), http && httpServer(http, context)].flatMap(
      (server) => server ?? [],
    );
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
