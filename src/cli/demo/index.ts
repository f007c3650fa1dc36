import { on } from "node:events";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import type { Alert } from "../../component/index.js";
import { stepOf, textOf } from "../../genai/index.js";
import type { AnyBatch } from "../../otlp/index.js";
import { type Collector, startCollector } from "../../service/index.js";
import { EXPECTED_SIGNATURES, playRuns } from "./runs.js";

const CONFIG = fileURLToPath(new URL("../../../../collector.yaml", import.meta.url));
/** As in that config. */
const OTLP_URL = "http://127.0.0.1:4318";
const CONSOLE_URL = "http://localhost:4380";
const MAX_WAIT = 20_000;

/** With `stay`, the collector keeps running until it is interrupted, so that the console can be visited. */
export async function runDemo(stay: boolean): Promise<void> {
  const collector = await startCollector({ file: CONFIG, log: pino({ level: "error" }) });
  const interrupted = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  try {
    await show(collector);
    if (!stay) return console.log(`\nRun it with --stay to visit the console at ${CONSOLE_URL}.`);
    console.log(`\nSee these traces in the console at ${CONSOLE_URL}, or send your own to ${OTLP_URL}.`);
    console.log("Press Ctrl+C to stop.");
    await interrupted;
  } finally {
    await collector.stop();
  }
}

async function show({ events }: Collector): Promise<void> {
  const exported = new Set<string>();
  const watch = (_: string, batch: AnyBatch) => {
    if (batch.signal === "traces")
      for (const span of batch) exported.add(textOf(stepOf(span)?.input?.slice(0, 1)) ?? "");
  };
  events.on("queued", watch);
  const fired = on(events, "alert", { signal: AbortSignal.timeout(MAX_WAIT) }) as AsyncIterable<[Alert]>;
  const questions = await playRuns(`${OTLP_URL}/v1/traces`);

  console.log("Which alerts fired\n");
  const awaited = new Set(EXPECTED_SIGNATURES);
  for await (const [{ signature, summary }] of fired) {
    console.log(`  ${signature.padEnd(16)} ${summary}`);
    awaited.delete(signature);
    if (awaited.size === 0) break;
  }
  events.off("queued", watch);

  console.log("\nWhat was redacted\n");
  for (const question of questions) {
    const redacted = [...exported].find((text) => text.startsWith(question.slice(0, 10)));
    console.log(`  sent      ${question}\n  exported  ${redacted}\n`);
  }
  console.log("The spans and alerts are in ./agentcol-output.");
}
