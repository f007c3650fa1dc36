import type { Command } from "commander";

export default function (program: Command): void {
  program
    .command("test")
    .description("check what a config's exporters get for given spans, with no network")
    .argument("<file...>", "YAML files of cases, or folders with *.test.yaml files")
    .action(async (paths: string[]) => {
      const { runTests } = await import("../test/index.js");
      if (!(await runTests(paths))) process.exitCode = 1;
    });
}
