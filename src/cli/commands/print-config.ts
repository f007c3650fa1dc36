import type { Command } from "commander";
import { type ConfigFlags, configOptionsOf, withConfigFlags } from "../config-options.js";

export default function (program: Command): void {
  withConfigFlags(program.command("print-config"))
    .description("print the config in use, merged and expanded, with its secrets hidden")
    .action(async (flags: ConfigFlags) => {
      const { loadPlan } = await import("../../service/index.js");
      const { printable } = await import("../../service/schema/printable.js");
      process.stdout.write(printable(await loadPlan(configOptionsOf(flags))));
    });
}
