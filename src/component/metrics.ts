import { Counter, Gauge, Histogram, Registry } from "prom-client";

type Labels<L extends string> = Record<L, string>;

/** The collector's own Prometheus metrics. Asking for a name again gives the same metric. */
export class Meter {
  readonly registry = new Registry();
  private readonly observers = new Map<string, Set<() => void>>();

  counter<L extends string>(name: string, help: string, labelNames: readonly L[] = []): Counter<L> {
    return this.existing<Counter<L>>(name) ?? new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  histogram<L extends string>(name: string, help: string, labelNames: readonly L[], buckets: number[]): Histogram<L> {
    return (
      this.existing<Histogram<L>>(name) ??
      new Histogram({ name, help, labelNames, buckets, registers: [this.registry] })
    );
  }

  /** A gauge that calls `read` at each scrape, until the returned function is called. */
  gauge<L extends string>(name: string, help: string, labels: Labels<L>, read: () => number): () => void {
    const observers = this.observers.get(name) ?? new Set();
    this.observers.set(name, observers);
    const gauge =
      this.existing<Gauge<L>>(name) ??
      new Gauge<L>({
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
