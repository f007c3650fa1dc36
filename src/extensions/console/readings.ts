import type { Meter } from "../../component/index.js";

type Labels = Readonly<Partial<Record<string, string | number>>>;
export type Sample = { readonly labels: Labels; readonly value: number };

/** The present values of one of the collector's own metrics. */
export async function samplesOf({ registry }: Meter, name: string): Promise<Sample[]> {
  return (await registry.getSingleMetric(name)?.get())?.values ?? [];
}

/** The sum of the samples that have these labels, or nothing if there are none. */
export async function totalOf(meter: Meter, name: string, wanted: Labels): Promise<number | undefined> {
  const matching = (await samplesOf(meter, name)).filter(({ labels }) =>
    Object.entries(wanted).every(([label, value]) => labels[label] === value),
  );
  return matching.length > 0 ? matching.reduce((sum, { value }) => sum + value, 0) : undefined;
}
