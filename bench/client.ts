import { setTimeout as sleep } from "node:timers/promises";
import { Batch, CODECS, grpcClientConfig, OtlpGrpcClient } from "agentcol";
import { Pool } from "undici";
import type { Case } from "./case.js";
import type { Request } from "./load/index.js";

export interface Client {
  /** Resolves with the milliseconds that the acknowledgement took. */
  send(request: Request): Promise<number>;
  close(): unknown;
}

export function connectClient({ wire }: Case, port: number): Client {
  if (wire === "grpc") {
    const client = new OtlpGrpcClient(
      `127.0.0.1:${port}`,
      grpcClientConfig.parse({ tls: { insecure: true }, compression: "none" }),
    );
    const send = ({ bytes, count }: Request) =>
      timed(() => client.send(Batch.trusted("traces", bytes, count), new AbortController().signal));
    return { send, close: () => client.close() };
  }
  const pool = new Pool(`http://127.0.0.1:${port}`);
  const path = wire === "logs" ? "/v1/logs" : "/v1/traces";
  const headers = {
    "content-type": wire === "json" ? "application/json" : "application/x-protobuf",
    ...(wire === "gzip" && { "content-encoding": wire }),
  };
  async function post(body: Buffer): Promise<void> {
    const reply = await pool.request({ method: "POST", path, headers, body });
    const text = await reply.body.text();
    if (reply.statusCode === 503) return sleep(100).then(() => post(body));
    if (reply.statusCode !== 200) throw new Error(`HTTP ${reply.statusCode} ${text}`);
  }
  return {
    async send({ bytes }) {
      const body = (await CODECS.get(wire ?? "")?.compress(bytes)) ?? bytes;
      return timed(() => post(body));
    },
    close: () => pool.close(),
  };
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
