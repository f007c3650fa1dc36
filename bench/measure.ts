import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Batch, readBody } from "agentcol";
import { Pool } from "undici";
import type { Case } from "./case.js";
import type { Load } from "./load/index.js";
import { CollectorProcess } from "./process.js";

export interface Measurement {
  readonly spansPerCpuSecond: number;
  readonly megabytesPerCpuSecond: number;
  readonly peakMegabytes: number;
}

const SENDERS = 4;

/** Warms the collector up, then sends for about `seconds` of its CPU time, and counts until it is idle. */
export async function measure(
  command: readonly string[],
  test: Case,
  load: Load,
  seconds: number,
): Promise<Measurement> {
  let received = 0;
  const sink = createServer(async (request, response) => {
    const { count } = Batch.decode("traces", await readBody(request, Number.POSITIVE_INFINITY));
    received += count;
    response.end();
  });
  const probe = createServer();
  const [sinkPort, port] = [await listen(sink), await listen(probe)];
  probe.close();
  const collector = await CollectorProcess.start(command, {
    receivers: { otlp: { protocols: { http: { endpoint: `127.0.0.1:${port}` } } } },
    processors: test.processors,
    extensions: test.extensions,
    exporters: { otlp_http: { endpoint: `http://127.0.0.1:${sinkPort}`, compression: "none" } },
    service: {
      ...test.service,
      extensions: Object.keys(test.extensions ?? {}),
      pipelines: {
        traces: { receivers: ["otlp"], processors: Object.keys(test.processors ?? {}), exporters: ["otlp_http"] },
      },
    },
  });
  const pool = new Pool(`http://127.0.0.1:${port}`);
  let round = 0;
  let peakMegabytes = 0;

  async function phase(cpuSeconds: number): Promise<Measurement> {
    const began = collector.cpuSeconds;
    let spans = 0;
    let bytes = 0;
    received = 0;
    while (collector.cpuSeconds - began < cpuSeconds) {
      const requests = load.round(round++);
      const send = async () => {
        for (const request of requests) {
          const reply = await pool.request({
            method: "POST",
            path: "/v1/traces",
            headers: { "content-type": "application/x-protobuf" },
            body: request.bytes,
          });
          if (reply.statusCode !== 200)
            throw new Error(`${test.name}: HTTP ${reply.statusCode} ${await reply.body.text()}`);
          await reply.body.dump();
          spans += request.count;
          bytes += request.bytes.length;
          peakMegabytes = Math.max(peakMegabytes, collector.anonymousMegabytes);
        }
      };
      await Promise.all(Array.from({ length: SENDERS }, send));
    }
    for (let before = -1; before !== received && received !== spans; await sleep(2500)) before = received;
    if (test.samples ? received === 0 : received !== spans)
      throw new Error(`${test.name}: ${received} of ${spans} spans arrived`);
    const used = collector.cpuSeconds - began;
    return { spansPerCpuSecond: spans / used, megabytesPerCpuSecond: bytes / 1e6 / used, peakMegabytes };
  }

  try {
    await phase(seconds / 2);
    return await phase(seconds);
  } finally {
    await pool.close();
    await collector.remove();
    sink.close().closeAllConnections();
  }
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
