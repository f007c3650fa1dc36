import type { Command } from "commander";
import { type ConfigFlags, withConfigFlags } from "../config-options.js";

export default function (program: Command): void {
  withConfigFlags(program.command("run", { isDefault: true }))
    .description("run the collector (the default command); SIGHUP reloads the config")
    .option("--watch", "also reload when a config file changes")
    .option("--feature-gates <gates>", "accepted from Collector command lines; agentcol has no gates")
    .action(async (flags: ConfigFlags & { watch?: boolean; featureGates?: string }) => {
      const { run } = await import("../run.js");
      await run(flags);
      process.exit();
    });
}
