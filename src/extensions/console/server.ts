import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { Logger } from "pino";
import { z } from "zod";
import { describeError, readBody } from "../../component/index.js";
import { Refusal, requireOwnPage, requireToken } from "./access.js";
import type { Console } from "./console.js";

const STATIC = new URL("../../../../src/console/static/", import.meta.url);
const SCRIPTS = new URL("../../console/page/", import.meta.url);
const FILES: Readonly<Record<string, { folder: URL; type: string }>> = {
  html: { folder: STATIC, type: "text/html; charset=utf-8" },
  css: { folder: STATIC, type: "text/css; charset=utf-8" },
  svg: { folder: STATIC, type: "image/svg+xml" },
  js: { folder: SCRIPTS, type: "text/javascript; charset=utf-8" },
};

/** With Trusted Types required and no policy allowed, the browser refuses to turn any string into markup. */
const HEADERS = new Map([
  [
    "content-security-policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
      "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  ],
  ["cross-origin-resource-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["cache-control", "no-store"],
]);

const MAX_COMMENT = 10_000;
const judgement = z.strictObject({
  verdict: z.enum(["pass", "fail"]),
  comment: z.string().max(MAX_COMMENT).default(""),
});

export function createConsoleServer(console: Console, token: string | undefined, log: Logger): Server {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    requireOwnPage(request.headers, token);
    const [path = "", query] = (request.url ?? "").split("?", 2);
    if (!path.startsWith("/api/")) return serveFile(path === "/" ? "/index.html" : path, response);
    requireToken(request.headers, token);
    if (path === "/api/golden-set") {
      return pipeline(console.goldenSet(), response.setHeader("content-type", "application/jsonl"));
    }
    sendJson(response, 200, (await answer(console, request, path, new URLSearchParams(query))) ?? {});
  }

  return createServer((request, response) => {
    serve(request, response.setHeaders(HEADERS)).catch((error) => {
      if (response.headersSent) return response.destroy();
      if (error instanceof Refusal) return sendJson(response, error.status, { error: error.message });
      log.error({ error: describeError(error) }, "A request to the console failed");
      return sendJson(response, 500, { error: "The request failed. The collector's log says why." });
    });
  });
}

async function answer(console: Console, request: IncomingMessage, path: string, query: URLSearchParams) {
  const traceId = query.get("trace") ?? "";
  switch (`${request.method} ${path}`) {
    case "GET /api/overview":
      return console.overview();
    case "GET /api/flagged":
      return console.flagged();
    case "GET /api/trace":
      return console.trace(traceId);
    case "GET /api/span":
      return console.span(traceId, query.get("span") ?? "");
    case "GET /api/tap":
      return console.tap(query.get("exporter") ?? "", Number(query.get("after")) || 0);
    case "PUT /api/review":
      return console.review(traceId, await readJudgement(request));
    case "DELETE /api/review":
      return console.review(traceId, undefined);
    default:
      throw new Refusal(404, "There is no such request.");
  }
}

async function readJudgement(request: IncomingMessage): Promise<z.output<typeof judgement>> {
  try {
    return judgement.parse(JSON.parse(String(await readBody(request, MAX_COMMENT * 8))));
  } catch {
    throw new Refusal(400, `A review has a verdict, pass or fail, and a comment of at most ${MAX_COMMENT} characters.`);
  }
}

async function serveFile(path: string, response: ServerResponse): Promise<void> {
  const [, name = "", extension = ""] = /^\/([a-z-]+\.(html|css|svg|js))$/.exec(path) ?? [];
  const kind = FILES[extension];
  const content = kind && (await readFile(new URL(name, kind.folder)).catch(() => undefined));
  if (!kind || !content) throw new Refusal(404, "There is no such page.");
  response.writeHead(200, { "content-type": kind.type }).end(content);
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const json = JSON.stringify(body);
  response.writeHead(status, { "content-type": "application/json" }).end(json);
}
