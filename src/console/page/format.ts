const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

export const amount = (value: number) => compact.format(value);
export const dollars = (value: number) => (value > 0 && value < 0.1 ? fractions : cents).format(value);
export const sum = (values: readonly (number | undefined)[]) => values.reduce((a: number, b) => a + (b ?? 0), 0);
export const minute = (time: number) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

/** The time of day, and the date too unless it is today's. */
export function moment(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString([], { dateStyle: "short", timeStyle: "short" });
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Number(milliseconds.toPrecision(3))} ms`;
  if (milliseconds < 120_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.round(milliseconds / 60_000)} min`;
}

/** `tool_loop` as "Tool loop". */
export function title(name: string): string {
  const words = name.replaceAll("_", " ").replace(/^rag\b/, "RAG");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
