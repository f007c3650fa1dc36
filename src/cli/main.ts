#!/usr/bin/env node
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { Command } from "commander";
import { ConfigError } from "../../config/index.js";
import { SetupError } from "../component/errors.js";

const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };
const program = new Command("agentcol")
  .description("An OpenTelemetry Collector for LLM and agent traces")
  .version(version)
  .showHelpAfterError();

// Each file in `commands/` adds one command, and imports its heavy parts only when it runs.
for (const file of readdirSync(new URL("commands", import.meta.url)).filter((name) => name.endsWith(".js"))) {
  const module = (await import(`./commands/${file}`)) as { default(program: Command): void };
  module.default(program);
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ConfigError || error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exit(1);
}
