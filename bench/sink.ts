import { once } from "node:events";
import http, { type IncomingHttpHeaders } from "node:http";
import http2 from "node:http2";
import { type AddressInfo, createServer, type Server } from "node:net";
import type { Readable } from "node:stream";
import { Batch, CODECS, fromJson, readBody } from "agentcol";
import { framePrefix, unframe } from "../src/otlp/grpc.js";
import type { Case } from "./case.js";

/** A backend that decodes all it gets, so that the output can be checked. */
export class Sink {
  count = 0;
  readonly spansByTrace = new Map<string, number>();
  sawWanted = false;
  sawUnwanted = false;
  private readonly server: Server;

  constructor(private readonly test: Case) {
    this.server =
      test.wire === "grpc"
        ? http2
            .createServer({ settings: { initialWindowSize: 8 << 20, maxFrameSize: 1 << 20 }, maxSessionMemory: 256 })
            .on("session", (session) => session.setLocalWindowSize(16 << 20))
            .on("stream", async (stream, headers) => {
              await this.take(stream, headers);
              stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
              stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 })).end(framePrefix(0, false));
            })
        : http.createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
            await this.take(request, request.headers);
            response.end();
          });
  }

  listen(): Promise<number> {
    return listenAnywhere(this.server);
  }

  reset(): void {
    this.count = 0;
    this.spansByTrace.clear();
  }

  close(): void {
    this.server.close();
  }

  private async take(stream: Readable, headers: IncomingHttpHeaders): Promise<void> {
    const { wire, samples, output } = this.test;
    const signal = wire === "logs" ? "logs" : "traces";
    const raw = await readBody(stream, Number.POSITIVE_INFINITY);
    const body = (await CODECS.get(headers["content-encoding"] ?? "")?.decompress(raw, 2 ** 30)) ?? raw;
    const bytes = wire === "grpc" ? unframe(body).message : wire === "json" ? fromJson(signal, body) : body;
    const batch = Batch.decode(signal, bytes);
    this.count += batch.count;
    if (samples)
      for (const { traceId } of batch) this.spansByTrace.set(traceId, (this.spansByTrace.get(traceId) ?? 0) + 1);
    this.sawWanted ||= output?.has === undefined || bytes.includes(output.has);
    this.sawUnwanted ||= output?.lacks !== undefined && bytes.includes(output.lacks);
  }
}

export async function listenAnywhere(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function sparePort(): Promise<number> {
  const probe = createServer();
  return listenAnywhere(probe).finally(() => probe.close());
}
