/** Prints the spans a CPU-second of a collector that runs `detect` alone, with no network and no disk. */
import { Batch } from "agentcol";
import { Load } from "../load/index.js";
import { readRuns } from "../load/runs.js";
import { startDetector } from "./detector.js";

const WARM_UP_ROUNDS = 5;
const ROUNDS = 5;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node dist/bench/detect/speed.js FOLDER_OF_RUNS");
const load = new Load("gen_ai", readRuns(folder), 500);
const { collector, clock } = await startDetector({});
let [spans, microseconds] = [0, 0];
for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
  const requests = [...load.round(round)];
  const began = process.cpuUsage();
  for (const { bytes } of requests) await collector.consume("in", Batch.decode("traces", bytes));
  await clock.advance(1000);
  await collector.flush();
  const { user, system } = process.cpuUsage(began);
  if (round < WARM_UP_ROUNDS) continue;
  microseconds += user + system;
  spans += requests.reduce((sum, { count }) => sum + count, 0);
}
await collector.stop();
console.log(`${Math.round((spans / microseconds) * 1e6)} spans a CPU-second`);
