import { createRequire } from "node:module";
import type * as Prometheus from "prom-client";
import type { Counter, Gauge, Histogram } from "prom-client";

// The package's index also loads its default metrics and the OpenTelemetry API, which slow every start.
const require = createRequire(import.meta.url);
const prometheus: Pick<typeof Prometheus, "Counter" | "Gauge" | "Histogram" | "Registry"> = {
  Counter: require("prom-client/lib/counter.js"),
  Gauge: require("prom-client/lib/gauge.js"),
  Histogram: require("prom-client/lib/histogram.js"),
  Registry: require("prom-client/lib/registry.js"),
};

type Labels<L extends string> = Record<L, string>;

/** The collector's own Prometheus metrics. Asking for a name again gives the same metric. */
export class Meter {
  readonly registry = new prometheus.Registry();
  private readonly observers = new Map<string, Set<() => void>>();

  counter<L extends string>(name: string, help: string, labelNames: readonly L[] = []): Counter<L> {
    return (
      this.existing<Counter<L>>(name) ?? new prometheus.Counter({ name, help, labelNames, registers: [this.registry] })
    );
  }

  histogram<L extends string>(name: string, help: string, labelNames: readonly L[], buckets: number[]): Histogram<L> {
    return (
      this.existing<Histogram<L>>(name) ??
      new prometheus.Histogram({ name, help, labelNames, buckets, registers: [this.registry] })
    );
  }

  /** A gauge that calls `read` at each scrape, until the returned function is called. */
  gauge<L extends string>(name: string, help: string, labels: Labels<L>, read: () => number): () => void {
    const observers = this.observers.get(name) ?? new Set();
    this.observers.set(name, observers);
    const gauge =
      this.existing<Gauge<L>>(name) ??
      new prometheus.Gauge<L>({
        name,
        help,
        labelNames: Object.keys(labels) as L[],
        registers: [this.registry],
        collect() {
          this.reset();
          for (const observe of observers) observe();
        },
      });
    const observe = () => gauge.set(labels, read());
    observers.add(observe);
    return () => void observers.delete(observe);
  }

  private existing<M>(name: string): M | undefined {
    return this.registry.getSingleMetric(name) as M | undefined;
  }
}

/** How the Collector's metric names end for each signal. */
export const ITEM_NAMES = { traces: "spans", logs: "log_records", metrics: "metric_points" } as const;
