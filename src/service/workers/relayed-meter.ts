import type { Counter, Histogram, LabelValues } from "prom-client";
import { Meter } from "../../component/index.js";

/** A counter's growth or, with `buckets`, one observation of a histogram. */
export interface Measurement {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
  readonly buckets?: number[];
  readonly labels: LabelValues<string>;
  readonly value: number;
}

/** A worker's meter, whose counts go on to the main thread's. Gauges are read from the main thread's instances. */
export class RelayedMeter extends Meter {
  private readonly counters = new Map<Counter, Pick<Measurement, "name" | "help" | "labelNames">>();
  private readonly observed: Measurement[] = [];

  override counter<L extends string>(name: string, help: string, labelNames: readonly L[] = []): Counter<L> {
    const counter = super.counter(name, help, labelNames);
    this.counters.set(counter, { name, help, labelNames });
    return counter;
  }

  override histogram<L extends string>(name: string, help: string, labelNames: readonly L[], buckets: number[]) {
    const record = (labels: LabelValues<L>, value: number) =>
      void this.observed.push({ name, help, labelNames, buckets, labels, value });
    const startTimer = (labels: LabelValues<L> = {}) => {
      const began = performance.now();
      return (later: LabelValues<L> = {}) => {
        const seconds = (performance.now() - began) / 1000;
        record({ ...labels, ...later }, seconds);
        return seconds;
      };
    };
    return Object.assign(super.histogram(name, help, labelNames, buckets) as Histogram<L>, {
      observe: (labels: LabelValues<L> | number, value = 0) =>
        typeof labels === "number" ? record({}, labels) : record(labels, value),
      startTimer,
      labels(...values: string[] | [LabelValues<L>]) {
        const [first] = values;
        const named = Object.fromEntries(labelNames.map((label, index) => [label, values[index]])) as LabelValues<L>;
        const labels = typeof first === "object" ? first : named;
        return { observe: (value: number) => record(labels, value), startTimer: () => startTimer(labels) };
      },
    });
  }

  /** What was measured since the last call. */
  async drain(): Promise<Measurement[]> {
    const grown = [...this.counters].map(async ([counter, description]) => {
      // The values are taken before `get` returns, so nothing that is counted meanwhile is lost to the reset.
      const read = counter.get();
      counter.reset();
      return (await read).values.map(({ labels, value }) => ({ ...description, labels, value }));
    });
    return [...this.observed.splice(0), ...(await Promise.all(grown)).flat()];
  }
}

export function recordIn(meter: Meter, { name, help, labelNames, buckets, labels, value }: Measurement): void {
  if (buckets) meter.histogram(name, help, labelNames, buckets).observe(labels, value);
  else meter.counter(name, help, labelNames).inc(labels, value);
}
