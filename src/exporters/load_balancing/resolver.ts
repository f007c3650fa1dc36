import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, describeError } from "../../component/index.js";
import type { BalancerConfig } from "./config.js";

/**
 * Reports the backends now and at each later lookup, until the returned function is called. A lookup
 * that fails reports nothing, so the last answer stands.
 */
export async function watchBackends(
  resolver: BalancerConfig["resolver"],
  { clock, log }: Context,
  report: (endpoints: readonly string[]) => void,
): Promise<() => void> {
  const { dns } = resolver;
  if (!dns) {
    report(resolver.static?.hostnames ?? []);
    return () => {};
  }
  let watching = true;
  let failing = false;
  const resolve = async () => {
    try {
      const found = await lookup(dns.hostname, { all: true });
      failing = false;
      // A backend with an address of each family must count once.
      const family = found.some((each) => each.family === 4) ? 4 : 6;
      const hosts = found.filter((each) => each.family === family).map(({ address }) => address);
      if (watching) report(hosts.map((host) => `${family === 6 ? `[${host}]` : host}:${dns.port}`));
    } catch (error) {
      if (!failing)
        log.warn({ error: describeError(error) }, "The backends cannot be looked up; data is queued meanwhile");
      failing = true;
    }
  };
  await Promise.race([resolve(), sleep(dns.timeout, undefined, { ref: false })]);
  const cancel = clock.every(dns.interval, resolve);
  return () => {
    watching = false;
    // A lookup cannot be cancelled, and is not worth waiting for.
    void cancel();
  };
}
