import { createServer } from "node:http";
import { z } from "zod";
import { address } from "../../../config/index.js";
import { defineExtension, listen } from "../../component/index.js";

export default defineExtension({
  type: "health_check",
  config: z.strictObject({
    endpoint: address.prefault("localhost:13133").describe("Where to listen."),
    path: z.string().startsWith("/").default("/").describe("The path that answers."),
  }),
  create({ endpoint, path }, context) {
    const server = createServer((request, response) => {
      if (request.url?.split("?", 1)[0] !== path) return void response.writeHead(404).end();
      const health = context.health();
      response
        .writeHead(health.refusing.length > 0 ? 503 : 200, { "content-type": "application/json" })
        .end(JSON.stringify(health));
    });
    return { start: () => listen(server, endpoint), stop: () => server.close().closeAllConnections() };
  },
});
