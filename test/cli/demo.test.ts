import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBinary } from "../support/binary.js";

test("the demo shows what the default config redacts and alerts on", async () => {
  const { code, stdout, folder } = await runBinary(["demo"]);
  expect(code).toBe(0);
  for (const shown of [
    "<CREDIT_CARD:",
    "<EMAIL_ADDRESS:",
    "<PHONE_NUMBER:",
    "<IBAN_CODE:",
    "<SECRET:",
    "tool_loop",
    "rag_starvation",
    "guardrail_block",
  ]) {
    expect(stdout).toContain(shown);
  }
  expect(readFileSync(join(folder, "agentcol-output/telemetry.jsonl"), "utf8")).not.toContain("customer@example.com");
});
