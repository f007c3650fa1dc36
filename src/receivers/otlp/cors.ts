import type { IncomingMessage, ServerResponse } from "node:http";
import type { CorsConfig } from "./config.js";

/** Adds the CORS headers for an allowed origin. True if the request was a preflight, which it has answered. */
export function handleCors(config: CorsConfig, request: IncomingMessage, response: ServerResponse): boolean {
  const origin = request.headers.origin?.toLowerCase();
  const allowed =
    origin !== undefined && config.allowed_origins.some((pattern) => matches(pattern.toLowerCase(), origin));
  response.setHeader("vary", "Origin");
  if (allowed) {
    response.setHeader("access-control-allow-origin", origin).setHeader("access-control-allow-credentials", "true");
    response.setHeader("access-control-expose-headers", ["retry-after", ...config.exposed_headers].join());
  }
  if (request.method !== "OPTIONS" || !request.headers["access-control-request-method"]) return false;
  if (allowed) {
    const any = config.allowed_headers.includes("*") && request.headers["access-control-request-headers"];
    response.setHeader("access-control-allow-methods", "POST");
    response.setHeader(
      "access-control-allow-headers",
      any || ["content-type", "x-requested-with", ...config.allowed_headers].join(),
    );
    if (config.max_age > 0) response.setHeader("access-control-max-age", config.max_age);
  }
  response.writeHead(204).end();
  return true;
}

function matches(pattern: string, origin: string): boolean {
  const [before = "", after] = pattern.split("*", 2);
  if (after === undefined) return origin === pattern;
  return origin.length >= before.length + after.length && origin.startsWith(before) && origin.endsWith(after);
}
