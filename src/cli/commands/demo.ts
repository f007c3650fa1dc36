import type { Command } from "commander";

export default function (program: Command): void {
  program
    .command("demo")
    .description("play a few agent runs through the default config, and show what it did")
    .action(async () => {
      const { runDemo } = await import("../demo/index.js");
      await runDemo();
    });
}
