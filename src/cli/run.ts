import { watchFile } from "node:fs";
import { ConfigError, fileOf } from "../../config/index.js";
import { describeError } from "../component/index.js";
import { Collector, loadPlan } from "../service/index.js";
import { serveMetrics } from "../service/telemetry/metrics-server.js";
import { tuneMemory } from "../service/tune-memory.js";
import { type ConfigFlags, configOptionsOf } from "./config-options.js";

/** Polling sees what change notifications miss: an editor's rename, or Kubernetes swapping a link. */
const WATCH_INTERVAL = 500;

/** Runs the collector until SIGTERM or SIGINT. A second signal ends it at once, which a disk store survives. */
export async function run(flags: ConfigFlags & { watch?: boolean; featureGates?: string }): Promise<void> {
  const stopSignal = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  tuneMemory();
  const load = () => loadPlan(configOptionsOf(flags));
  const starting = load().then(async (plan) => ({ plan, collector: await Collector.start(plan) }));

  let reloading: Promise<unknown> = starting;
  const reload = () => {
    reloading = reloading.then(async () => {
      const { collector } = await starting;
      try {
        await collector.reload(await load());
        collector.log.info("Reloaded the config");
      } catch (error) {
        const problems = error instanceof ConfigError ? error.message.split("\n") : [describeError(error)];
        collector.log.error({ problems }, "The config was not reloaded; the earlier one keeps running");
      }
    });
  };
  process.on("SIGHUP", reload);
  if (flags.watch)
    for (const file of flags.config.flatMap((location) => fileOf(location) ?? []))
      watchFile(file, { interval: WATCH_INTERVAL }, reload);

  const { plan, collector } = await starting;
  try {
    if (flags.featureGates) collector.log.warn("--feature-gates has no effect");
    await serveMetrics(plan.service.telemetry, collector.meter, collector.log);
    collector.log.info("Everything is ready");
    await stopSignal;
  } finally {
    await collector.stop();
  }
}
