import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import type { Case } from "./case.js";
import { Load } from "./load/index.js";
import { inventRuns, readRuns } from "./load/runs.js";
import { type Measurement, Rig } from "./measure.js";
import { AGENTCOL } from "./process.js";
import { chart, type Result, TABLE_HEAD, tableRow } from "./report.js";

const program = new Command("bench")
  .argument("[pattern]", "run only the cases whose name matches", "")
  .option("--runs <folder>", "real agent runs, as gzipped JSON Lines; invented ones are used without it")
  .option("--seconds <number>", "CPU time for each measurement", Number, 2)
  .option("--repeats <number>", "measurements for each side, taken in turn", Number, 3)
  .option("--no-peer", "leave out the Go Collector")
  .option("--no-pin", "do not pin the collectors to the first core and the load to the second")
  .option("--profile <folder>", "write a CPU profile of agentcol there")
  .option("--chart <file>", "draw the ratios as SVG")
  .parse();
const options = program.opts<{
  runs?: string;
  seconds: number;
  repeats: number;
  peer: boolean;
  pin: boolean;
  profile?: string;
  chart?: string;
}>();
const pattern = new RegExp(program.processedArgs[0]);
const runs = options.runs ? readRuns(options.runs) : inventRuns("english");

const ours = options.profile
  ? AGENTCOL.toSpliced(1, 0, "--cpu-prof", `--cpu-prof-dir=${resolve(options.profile)}`)
  : AGENTCOL;
const theirs =
  options.peer &&
  execFileSync("test/peers/otelcol/build.sh", { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
const pinned = options.pin ? ["taskset", "-c", "0"] : [];
if (options.pin) execFileSync("taskset", ["-a", "-p", "-c", "1", String(process.pid)]);

async function compare(test: Case): Promise<Result> {
  const load = new Load(test.load, runs, test.perRequest ?? 500, test.wire);
  const rigs = [await Rig.start("agentcol", [...pinned, ...ours], test, load)];
  const measurements: [Measurement[], Measurement[]] = [[], []];
  try {
    // Go trades memory for speed with GOGC, so it gets the setting that suits what is measured.
    const tuning = ["env", `GOGC=${test.holds ? 100 : 400}`];
    if (theirs && test.peer) rigs.push(await Rig.start("go", [...pinned, ...tuning, theirs], test, load));
    if (!test.holds)
      for (const [side, rig] of rigs.entries())
        await rig.measure(side === 0 ? (test.processors ? 4 : 2) * options.seconds : 0.1);
    for (let repeat = 0; repeat < (test.holds ? 1 : options.repeats); repeat++) {
      for (const [side, rig] of rigs.entries()) measurements[side]?.push(await rig.measure(options.seconds));
    }
  } finally {
    await Promise.all(rigs.map((rig) => rig.stop()));
  }
  return { name: test.name, ofMemory: test.holds !== undefined, ours: measurements[0], theirs: measurements[1] };
}

const results: Result[] = [];
console.log(TABLE_HEAD);
for (const file of readdirSync(new URL("cases", import.meta.url)).filter((name) => name.endsWith(".js"))) {
  const { default: cases } = (await import(`./cases/${file}`)) as { default: Case[] };
  for (const test of cases.filter(({ name }) => pattern.test(name))) {
    const result = await compare(test);
    results.push(result);
    console.log(tableRow(result));
  }
}
if (options.chart) writeFileSync(options.chart, chart(results));
