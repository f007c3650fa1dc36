import { createServer } from "node:http";
import { z } from "zod";
import { address, lacking } from "../../../config/index.js";
import { defineExtension, listen } from "../../component/index.js";

export default defineExtension({
  type: "health_check",
  config: z.strictObject({
    endpoint: address.prefault("localhost:13133").describe("Where to listen."),
    path: z
      .string()
      .startsWith("/")
      .default("/")
      .describe("Answers 200 while the collector can accept data, and 503 otherwise."),
    liveness_path: z.string().startsWith("/").default("/live").describe("Answers 200 as long as the process does."),
    response_body: z
      .strictObject({ healthy: z.string().default(""), unhealthy: z.string().default("") })
      .optional()
      .describe("Fixed bodies, in place of JSON that lists what is wrong."),
    check_collector_pipeline: lacking("readiness already follows the queues"),
    tls: lacking("keep the endpoint private"),
  }),
  create({ endpoint, path, liveness_path, response_body }, context) {
    const server = createServer((request, response) => {
      const asked = request.url?.split("?", 1)[0];
      if (asked !== path) return void response.writeHead(asked === liveness_path ? 200 : 404).end();
      const health = context.health();
      const ready = health.refusing.length === 0;
      response.statusCode = ready ? 200 : 503;
      if (response_body) return void response.end(ready ? response_body.healthy : response_body.unhealthy);
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ status: ready ? "Server available" : "Server not available", ...health }));
    });
    return { start: () => listen(server, endpoint), stop: () => server.close().closeAllConnections() };
  },
});
