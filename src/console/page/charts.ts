import type { ModelUsage, Usage } from "../api.js";
import { el, empty, styled } from "./dom.js";
import { amount, dollars, minute, sum } from "./format.js";

/** Models past the first few share the last, grey colour. */
const colour = (rank: number) => `var(--series-${Math.min(rank, 5)})`;
const tokensOf = ({ input, output }: ModelUsage) => input.map((tokens, index) => tokens + (output[index] ?? 0));

export function usageCards(usage: Usage): HTMLElement[] {
  if (usage.models.length === 0) {
    const hint = "Tokens and cost appear here when model calls pass the cost processor.";
    return [el("section", "card", empty("No model calls in the last hour", hint))];
  }
  const models = usage.models.toSorted((a, b) => sum(tokensOf(b)) - sum(tokensOf(a)));
  const ranked = { ...usage, models };
  return [
    el(
      "div",
      "pair",
      chart("Tokens a minute", ranked, tokensOf, amount),
      chart("Cost a minute", ranked, ({ cost = [] }) => cost, dollars),
    ),
    el("section", "card", table(models)),
  ];
}

function chart(
  heading: string,
  { models, start, step }: Usage,
  seriesOf: (model: ModelUsage) => readonly number[],
  format: (value: number) => string,
): HTMLElement {
  const series = models.map(seriesOf);
  const buckets = (models[0]?.input ?? []).map((_, index) => series.map((values) => values[index] ?? 0));
  const top = roundUp(Math.max(...buckets.map(sum)));
  const bars = buckets.map((values, index) => {
    const parts = values.map((value, rank) =>
      styled(el("div"), { height: `${(100 * value) / top}%`, background: colour(rank) }),
    );
    const lines = values.flatMap((value, rank) => (value > 0 ? `${models[rank]?.model}: ${format(value)}` : []));
    return Object.assign(el("div", "", parts), { title: [minute(start + index * step), ...lines].join("\n") });
  });
  const labels = (texts: string[]) => texts.map((text) => el("span", "", text));
  return el(
    "section",
    "card stack",
    el("h2", "", heading),
    el(
      "div",
      "chart",
      el("div", "scale", labels([top, top / 2, 0].map(format))),
      el("div", "bars", bars),
      el("div", "times", labels([minute(start), minute(start + (step * buckets.length) / 2), "now"])),
    ),
  );
}

/** The next number that makes a readable scale. */
function roundUp(value: number): number {
  if (value <= 0) return 1;
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * ([1, 2, 4, 6, 8].find((factor) => factor * magnitude >= value) ?? 10);
}

function table(models: readonly ModelUsage[]): HTMLElement {
  const head = ["Model, last hour", "Input tokens", "Output tokens", "Cost"].map((name) => el("th", "", name));
  const rows = models.map(({ model, input, output, cost }, rank) =>
    el(
      "tr",
      "",
      el("td", "clip", styled(el("span", "swatch"), { background: colour(rank) }), model),
      el("td", "", amount(sum(input))),
      el("td", "", amount(sum(output))),
      cost ? el("td", "", dollars(sum(cost))) : el("td", "muted", "no price"),
    ),
  );
  return el("table", "", el("tr", "", head), rows);
}
