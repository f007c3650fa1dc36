import { Command } from "commander";
import type { Client } from "../client.js";
import type { Load } from "../load/index.js";
import { inventRuns, readRuns } from "../load/runs.js";

export function readOptions(name: string) {
  const program = new Command(name)
    .argument("[pattern]", "run only the cases whose name matches", "")
    .option("--runs <folder>", "real agent runs, as gzipped JSON Lines; invented ones are used without it")
    .option("--seconds <number>", "the length of each measurement", Number, 4)
    .option("--repeats <number>", "measurements, of which the median counts", Number, 3)
    .parse();
  const { runs, seconds, repeats } = program.opts<{ runs?: string; seconds: number; repeats: number }>();
  const pattern = new RegExp(program.processedArgs[0]);
  return { pattern, seconds, repeats, runs: runs ? readRuns(runs) : inventRuns("english") };
}

let round = 0;

/** Sends whole rounds of new traces until `enough` says so, and returns the number of spans. */
export async function sendUntil(client: Client, load: Load, senders: number, enough: () => boolean): Promise<number> {
  let spans = 0;
  const requests = (function* () {
    while (!enough()) yield* load.round(round++);
  })();
  const sender = async () => {
    for (const request of requests) {
      await client.send(request);
      spans += request.count;
    }
  };
  await Promise.all(Array.from({ length: senders }, sender));
  return spans;
}

export function median(figures: readonly number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? Number.NaN;
}

export const whole = (figure: number) => Math.round(figure).toLocaleString("en");
