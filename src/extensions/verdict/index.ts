import { createServer, type IncomingMessage } from "node:http";
import { z } from "zod";
import { address, secret } from "../../../config/index.js";
import { defineExtension, listen, sameSecret, type VerdictSubject } from "../../component/index.js";
import { traceIdOf } from "./traceparent.js";

/** Whom a request asks about, or what is wrong with it. */
function subjectOf(query: URLSearchParams, header: string | undefined): VerdictSubject | string {
  const session = query.get("session_id") || query.get("session") || undefined;
  const service = query.get("service") || undefined;
  const given = query.get("trace_id")?.toLowerCase();
  if (given !== undefined && !/^(?!0+$)[\da-f]{32}$/.test(given)) return "trace_id must be 32 hex digits, not all zero";
  const traceparent = query.get("traceparent") ?? header;
  const traceId = given ?? (traceparent === undefined ? undefined : traceIdOf(traceparent));
  if (traceId || session || service) return { traceId, session, service };
  return traceparent === undefined
    ? "give a traceparent, trace_id, session_id or service"
    : "the traceparent is not valid";
}

export default defineExtension({
  type: "verdict",
  config: z.strictObject({
    endpoint: address.prefault("localhost:4381").describe("Where to listen."),
    token: secret.min(1).optional().describe("If set, agents must send it as a bearer token."),
  }),
  create({ endpoint, token }, { findings }) {
    async function answer({ url = "", method, headers }: IncomingMessage): Promise<[status: number, body: object]> {
      const [path = ""] = url.split("?", 1);
      if (path !== "/v1/verdict") return [404, { error: "the only path is /v1/verdict" }];
      if (method !== "GET") return [405, { error: "the only method is GET" }];
      if (token && !sameSecret(headers.authorization ?? "", `Bearer ${token}`))
        return [401, { error: "the bearer token is missing or wrong" }];
      const subject = subjectOf(new URLSearchParams(url.slice(path.length)), headers.traceparent?.toString());
      if (typeof subject === "string") return [400, { error: subject }];
      if (findings.sources.size === 0) return [503, { error: "no detect processor is running" }];
      return [200, await findings.verdictOn(subject)];
    }
    const server = createServer(async (request, response) => {
      const [status, body] = await answer(request).catch(() => [503, { error: "the store cannot be read" }] as const);
      response
        .writeHead(status, { "content-type": "application/json", "cache-control": "no-store" })
        .end(JSON.stringify(body));
    });
    return { start: () => listen(server, endpoint), stop: () => server.close().closeAllConnections() };
  },
});
