import type { Command } from "commander";
import { formatProblem } from "../../../config/index.js";

export default function (program: Command): void {
  program
    .command("validate")
    .description("check a config and report every problem in it")
    .requiredOption("--config <file>", "the YAML config")
    .action(async ({ config }: { config: string }) => {
      const { loadPlan } = await import("../../service/index.js");
      const { warnings } = await loadPlan({ file: config });
      for (const warning of warnings) console.error(`warning: ${formatProblem(warning)}`);
      console.log(`${config} is valid`);
    });
}
