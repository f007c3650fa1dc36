import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import type { Case } from "./case.js";
import { Load } from "./load/index.js";
import { inventRuns, readRuns } from "./load/runs.js";
import { measure } from "./measure.js";
import { AGENTCOL } from "./process.js";

const program = new Command("bench")
  .argument("[pattern]", "run only the cases whose name matches", "")
  .option("--runs <folder>", "real agent runs, as gzipped JSON Lines; invented ones are used without it")
  .option("--seconds <number>", "CPU time to measure for", Number, 3)
  .option("--profile <folder>", "write a CPU profile of each case there")
  .parse();
const options = program.opts<{ runs?: string; seconds: number; profile?: string }>();
const pattern = new RegExp(program.processedArgs[0]);
const runs = options.runs ? readRuns(options.runs) : inventRuns("english");
const command = options.profile
  ? AGENTCOL.toSpliced(1, 0, "--cpu-prof", `--cpu-prof-dir=${resolve(options.profile)}`)
  : AGENTCOL;

for (const file of readdirSync(new URL("cases", import.meta.url)).filter((name) => name.endsWith(".js"))) {
  const { default: cases } = (await import(`./cases/${file}`)) as { default: Case[] };
  for (const test of cases.filter(({ name }) => pattern.test(name))) {
    const result = await measure(command, test, new Load(test.load, runs, 500), options.seconds);
    const [spans, megabytes, peak] = Object.values(result).map((figure) =>
      Math.round(figure).toLocaleString("en").padStart(9),
    );
    console.log(`${test.name.padEnd(28)}${spans} spans${megabytes} MB a CPU-second${peak} MB of memory`);
  }
}
