import type { NodeView, Overview, PipelineView } from "../api.js";
import { usageCards } from "./charts.js";
import { el, link, styled, whenChanged } from "./dom.js";
import { amount, dollars, sum } from "./format.js";
import type { View } from "./view.js";

const STAGES = ["receivers", "processors", "exporters"] as const;
type Stage = (typeof STAGES)[number];
type RateOf = (pipeline: PipelineView, stage: Stage, node: NodeView) => number;

/** Rates are averaged over this many polls, since SDKs send in bursts. */
const RATE_WINDOW = 10;

export function overviewView(): View {
  const [tiles, graph, usage] = [el("div", "tiles"), el("section", "card stack"), el("div", "stack")];
  const drawUsage = whenChanged((data: Overview["usage"]) => usage.replaceChildren(...usageCards(data)));
  let history: Overview[] = [];
  return {
    element: el("div", "overview stack padded", tiles, graph, usage),
    refresh(overview) {
      history = [...history.slice(-RATE_WINDOW), overview];
      const rateOf = ratesSince(history[0] ?? overview, overview.time);
      const scrolled = [...graph.children].map((child) => child.scrollLeft);
      tiles.replaceChildren(...tilesOf(overview));
      graph.replaceChildren(el("h2", "", "Pipelines"), ...overview.pipelines.map((pipeline) => lane(pipeline, rateOf)));
      for (const [index, child] of [...graph.children].entries()) child.scrollLeft = scrolled[index] ?? 0;
      drawUsage(overview.usage);
    },
  };
}

function ratesSince(earlier: Overview, now: number): RateOf {
  return (pipeline, stage, { id, passed = 0 }) => {
    const before = earlier.pipelines.find((other) => other.id === pipeline.id)?.[stage].find((node) => node.id === id);
    return Math.max(0, ((passed - (before?.passed ?? 0)) * 1000) / (now - earlier.time) || 0);
  };
}

function tilesOf({ pipelines, usage, flagged, unreviewed }: Overview): HTMLElement[] {
  const receivers = pipelines.filter(({ signal }) => signal === "traces").flatMap((pipeline) => pipeline.receivers);
  const spans = sum([...new Map(receivers.map(({ id, passed }) => [id, passed])).values()]);
  const tokens = sum(usage.models.flatMap(({ input, output }) => [...input, ...output]));
  const priced = usage.models.flatMap(({ cost }) => cost ?? []);
  const content = (label: string, figure: string) => [el("div", "muted", label), el("div", "figure", figure)];
  return [
    el("div", "card", content("Spans received", amount(spans))),
    el("div", "card", content("Tokens, last hour", usage.models.length > 0 ? amount(tokens) : "–")),
    el("div", "card", content("Cost, last hour", priced.length > 0 ? dollars(sum(priced)) : "–")),
    link("#alerts", "card", ...content("Flagged traces", amount(flagged))),
    link("#review", "card", ...content("Waiting for review", amount(unreviewed))),
  ];
}

function lane(pipeline: PipelineView, rateOf: RateOf): HTMLElement {
  const columns = STAGES.flatMap((stage) => {
    const nodes = pipeline[stage].map((node) => ({ node, rate: rateOf(pipeline, stage, node) }));
    return stage === "processors" ? nodes.map((one) => [one]) : [nodes];
  });
  const drawn = columns.flatMap((column) => [
    el(
      "div",
      "stage",
      column.map(({ node, rate }) => box(node, rate)),
    ),
    el("div", column.some(({ rate }) => rate > 0) ? "wire flowing" : "wire"),
  ]);
  return el("div", "pipeline", el("h3", "clip", pipeline.id), drawn.slice(0, -1));
}

function box(node: NodeView, rate: number): HTMLElement {
  const { id, isConnector, ownProcessors = [], passed, withheld, queue } = node;
  const fill = queue?.capacity ? queue.bytes / queue.capacity : 0;
  const troubles = (["refused", "failed", "dropped"] as const).filter((kind) => node[kind]);
  const tone = fill >= 0.8 ? "error" : fill >= 0.5 || troubles.length > 0 ? "warning" : "";
  const traffic = passed === undefined ? "no traffic" : `${amount(rate)}/s · ${amount(passed)} in all`;
  return el(
    "div",
    `node ${tone} ${isConnector ? "connector" : ""}`,
    Object.assign(el("h2", "clip", id), { title: id }),
    ownProcessors.length > 0 && el("div", "muted clip", `via ${ownProcessors.join(", ")}`),
    el("div", "muted", isConnector ? "connector" : traffic),
    !!withheld && el("div", "muted", `${amount(withheld)} held or filtered`),
    troubles.map((kind) => el("div", "toned error", `${amount(node[kind] ?? 0)} ${kind}`)),
    queue &&
      el(
        "div",
        "row muted",
        `queue ${Math.round(fill * 100)}%`,
        el("div", "fill", styled(el("div"), { width: `${Math.min(1, fill) * 100}%` })),
      ),
  );
}
