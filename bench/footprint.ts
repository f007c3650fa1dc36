/** Start-up time and idle memory with the default config, then memory under more traffic than it can take. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { Pool } from "undici";
import { parse } from "yaml";
import type { Case } from "./case.js";
import { configFor } from "./configs.js";
import { Load } from "./load/index.js";
import { inventRuns } from "./load/runs.js";
import { AGENTCOL, CollectorProcess } from "./process.js";
import { Sink, sparePort } from "./sink.js";

const { minutes } = new Command()
  .option("--minutes <number>", "how long to overload it", Number, 10)
  .parse()
  .opts<{ minutes: number }>();

async function startUp(): Promise<void> {
  const times = [];
  let idle = "";
  for (let attempt = 0; attempt < 5; attempt++) {
    const began = performance.now();
    const collector = await CollectorProcess.start(AGENTCOL, parse(readFileSync("collector.yaml", "utf8")));
    times.push(Math.round(performance.now() - began));
    // Long enough, the last time, for V8 to give back what start-up used.
    if (attempt === 4) await sleep(15_000);
    idle = `${collector.residentMegabytes.toFixed(0)} MB resident, ${collector.anonymousMegabytes.toFixed(0)} MB of it anonymous`;
    await collector.remove();
  }
  console.log(`Ready in ${times.sort((a, b) => a - b).join(", ")} ms. Idle: ${idle}.`);
}

/** Offers twice what was accepted in the second before, whatever became of the earlier requests. */
async function overload(): Promise<void> {
  const test: Case = {
    name: "overload",
    load: "gen_ai",
    processors: { redact: null, detect: null, translate: { to: "openinference" } },
  };
  const sink = new Sink(test);
  const port = await sparePort();
  const collector = await CollectorProcess.start(AGENTCOL, configFor("agentcol", test, port, [await sink.listen()]));
  const load = new Load(test.load, inventRuns("english"), 100);
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: 512 });
  const requests = (function* () {
    for (let round = 0; ; round++) yield* load.round(round);
  })();
  const total = { offered: 0, accepted: 0, waiting: 0 };
  async function offer(): Promise<void> {
    total.offered++;
    // A sender whose own buffer is full drops what it has.
    if (total.waiting >= 512) return;
    total.waiting++;
    const body = requests.next().value?.bytes;
    const reply = await pool.request({
      method: "POST",
      path: "/v1/traces",
      headers: { "content-type": "application/x-protobuf" },
      body,
    });
    await reply.body.dump();
    total.waiting--;
    if (reply.statusCode === 200) total.accepted++;
  }
  let peak = 0;
  for (let second = 1, rate = 20; second <= minutes * 60; second++) {
    const before = total.accepted;
    for (let request = 0; request < rate; request++) offer().catch(() => {});
    await sleep(1000);
    rate = Math.max(20, 2 * (total.accepted - before));
    peak = Math.max(peak, collector.anonymousMegabytes);
    if (second % 60 !== 0) continue;
    console.log(
      `Minute ${second / 60}: peak ${peak.toFixed(0)} MB; ${total.accepted} of ${total.offered} requests accepted so far`,
    );
    peak = 0;
  }
  await pool.destroy();
  await collector.remove();
  sink.close();
}

await startUp();
if (minutes > 0) await overload();
