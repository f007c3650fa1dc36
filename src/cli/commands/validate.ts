import type { Command } from "commander";
import { formatProblem } from "../../../config/index.js";
import { type ConfigFlags, configOptionsOf, withConfigFlags } from "../config-options.js";

export default function (program: Command): void {
  withConfigFlags(program.command("validate"))
    .description("check a config and report every problem in it")
    .action(async (flags: ConfigFlags) => {
      const { loadPlan } = await import("../../service/index.js");
      const { warnings } = await loadPlan(configOptionsOf(flags));
      for (const warning of warnings) console.error(`warning: ${formatProblem(warning)}`);
      console.log("The config is valid.");
    });
}
