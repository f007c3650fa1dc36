import type { Command } from "commander";

export default function (program: Command): void {
  program
    .command("demo")
    .description("play a few agent runs through the default config, and show what it did")
    .option("--stay", "keep running afterwards, to visit the console (the default at a terminal)")
    .option("--no-stay", "exit afterwards")
    .action(async ({ stay = process.stdin.isTTY && process.stdout.isTTY && !process.env.CI }: { stay?: boolean }) => {
      const { runDemo } = await import("../demo/index.js");
      await runDemo(Boolean(stay));
    });
}
