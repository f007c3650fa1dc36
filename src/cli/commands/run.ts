import type { Command } from "commander";

export default function (program: Command): void {
  program
    .command("run", { isDefault: true })
    .description("run the collector (the default command)")
    .requiredOption("--config <file>", "the YAML config")
    .action(async ({ config }: { config: string }) => {
      const stopSignal = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
      const { startCollector } = await import("../../service/index.js");
      const collector = await startCollector({ file: config });
      await stopSignal;
      await collector.stop();
      process.exit();
    });
}
