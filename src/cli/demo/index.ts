import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import type { Alert } from "../../component/index.js";
import { stepOf, textOf } from "../../genai/index.js";
import { startCollector } from "../../service/index.js";
import { playRuns } from "./runs.js";

const CONFIG = fileURLToPath(new URL("../../../../collector.yaml", import.meta.url));
/** Long enough for the detectors to settle. */
const WATCH_TIME = 2000;

export async function runDemo(): Promise<void> {
  const collector = await startCollector({ file: CONFIG, log: pino({ level: "error" }) });
  const alerts: Alert[] = [];
  const exported = new Set<string>();
  collector.events.on("alert", (alert) => alerts.push(alert));
  collector.events.on("queued", (_, batch) => {
    if (batch.signal !== "traces") return;
    for (const span of batch) exported.add(textOf(stepOf(span)?.input?.slice(0, 1)) ?? "");
  });
  const questions = await playRuns("http://127.0.0.1:4318/v1/traces");
  await sleep(WATCH_TIME);
  await collector.stop();

  console.log("What was redacted\n");
  for (const question of questions) {
    const redacted = [...exported].find((text) => text.startsWith(question.slice(0, 10)));
    console.log(`  sent      ${question}\n  exported  ${redacted}\n`);
  }
  console.log("Which alerts fired\n");
  for (const { signature, summary } of alerts) console.log(`  ${signature.padEnd(16)} ${summary}`);
  console.log("\nThe spans and alerts are in ./agentcol-output.");
}
