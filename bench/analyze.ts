/** Streams agent traces into `agentcol analyze`, and prints its memory as it goes: analyze.js [MEGABYTES] [json] */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { Batch, toJson } from "agentcol";
import { Load } from "./load/index.js";
import { inventRuns } from "./load/runs.js";
import { AGENTCOL } from "./process.js";

const READINGS = 10;

const [megabytes = "1000", format] = process.argv.slice(2);
const total = Number(megabytes) * 1e6;
const load = new Load("gen_ai", inventRuns("english"), 512);
const [program = "", ...args] = AGENTCOL;
const child = spawn(program, [...args, "analyze", "-"], { stdio: ["pipe", "pipe", "inherit"] });

function* traffic(): Iterable<Buffer> {
  let sent = 0;
  let readings = 0;
  for (let round = 0; sent < total; round++) {
    for (const { bytes } of load.round(round)) {
      const piece = format === "json" ? Buffer.from(`${toJson(Batch.decode("traces", bytes))}\n`) : bytes;
      yield piece;
      sent += piece.length;
      if (sent < (total * (readings + 1)) / READINGS) continue;
      readings++;
      const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024;
      console.log(`${Math.round(sent / 1e6)} MB read, ${Math.round(peak)} MB resident at most`);
    }
  }
}

const began = performance.now();
const [report] = await Promise.all([text(child.stdout), pipeline(traffic(), child.stdin)]);
console.log(`${report.split("\n", 1)[0]} It took ${Math.round((performance.now() - began) / 1000)} s.`);
