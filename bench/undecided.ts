/** Fills the sampler with undecided agent spans, then kills it: what do they cost in memory, and in time to restart? */
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { request } from "undici";
import { Load, type Request } from "./load/index.js";
import { inventRuns, readRuns } from "./load/runs.js";
import { AGENTCOL, CollectorProcess } from "./process.js";
import { sparePort } from "./sink.js";

const options = new Command("undecided")
  .option("--spans <number>", "how many to hold", Number, 1_000_000)
  .option("--request <spans>", "spans in a request; at 40, a trace gets about one span from each", Number, 500)
  .option("--runs <folder>", "real agent runs, as gzipped JSON Lines; invented ones are used without it")
  .option("--otelcol <binary>", "measure the Go Collector's memory instead")
  .parse()
  .opts<{ spans: number; request: number; runs?: string; otelcol?: string }>();

const SENDERS = 4;

const endpoint = `127.0.0.1:${await sparePort()}`;

const command = options.otelcol ? [options.otelcol] : AGENTCOL;
const config = {
  receivers: { otlp: { protocols: { http: { endpoint } } } },
  processors: {
    tail_sampling: {
      decision_wait: "1h",
      num_traces: options.spans,
      // Neither policy is ever satisfied by this load, and neither can rule a trace out before it ends.
      policies: [
        { name: "slow", type: "latency", latency: { threshold_ms: 86_400_000 } },
        { name: "vip", type: "string_attribute", string_attribute: { key: "customer.tier", values: ["vip"] } },
      ],
      ...(!options.otelcol && { orphan_wait: "1h" }),
    },
  },
  exporters: { debug: null },
  service: {
    telemetry: { metrics: { level: "none" } },
    ...(!options.otelcol && { storage: { max_size_mib: Math.ceil(options.spans / 20) + 1024 } }),
    pipelines: { traces: { receivers: ["otlp"], processors: ["tail_sampling"], exporters: ["debug"] } },
  },
};

const load = new Load("gen_ai", options.runs ? readRuns(options.runs) : inventRuns("english"), options.request);
const requests = (function* () {
  for (let round = 0; ; round++) yield* load.round(round);
})();

async function send({ bytes }: Request): Promise<void> {
  const headers = { "content-type": "application/x-protobuf" };
  const { statusCode, body } = await request(`http://${endpoint}/v1/traces`, { method: "POST", headers, body: bytes });
  const reply = await body.text();
  if (statusCode !== 200) throw new Error(`HTTP ${statusCode} ${reply}`);
}

const rounded = (figure: number) => Math.round(figure).toLocaleString("en");
let collector = await CollectorProcess.start(command, config);
try {
  const idle = collector.anonymousMegabytes;
  let [spans, bytes, peak] = [0, 0, 0];
  const fill = async () => {
    while (spans < options.spans) {
      const next = requests.next().value as Request;
      spans += next.count;
      bytes += next.bytes.length;
      await send(next);
      peak = Math.max(peak, collector.anonymousMegabytes);
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, fill));
  await sleep(2000);
  const holding = collector.anonymousMegabytes;
  console.log(`${rounded(spans)} undecided spans of ${rounded(bytes / spans)} bytes`);
  console.log(
    `MB of memory: ${rounded(idle)} idle, ${rounded(Math.max(peak, holding))} peak, ${rounded(holding)} holding`,
  );

  if (!options.otelcol) {
    const killed = performance.now();
    await collector.kill("SIGKILL");
    collector = await CollectorProcess.start(command, config, collector.folder);
    await send(requests.next().value as Request);
    const seconds = ((performance.now() - killed) / 1000).toFixed(1);
    console.log(
      `After a kill: accepting in ${seconds} s (${collector.cpuSeconds} s of CPU), with ${rounded(collector.anonymousMegabytes)} MB`,
    );
  }
} finally {
  await collector.kill("SIGKILL");
  await collector.remove();
}
