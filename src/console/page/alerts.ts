import type { Flagged, SpanRow, TraceView } from "../api.js";
import { client } from "./client.js";
import { detailPane } from "./detail.js";
import { badge, button, el, empty, link, whenChanged } from "./dom.js";
import { finding, flaggedList, isShortcut, neighbour, nothingFlagged } from "./flagged.js";
import { amount, dollars, duration, sum } from "./format.js";
import type { View } from "./view.js";
import { lengthOf, Waterfall } from "./waterfall.js";

export function alertsView(): View {
  const [list, pane] = [el("div", "list"), el("div", "trace")];
  const drawList = flaggedList(list, "alerts");
  let traces: Flagged[] = [];
  let current: string | undefined;
  let waterfall: Waterfall | undefined;
  let selected: string | undefined;

  function show(trace: TraceView): void {
    const detail = el("div");
    const select = async ({ id }: SpanRow) => {
      selected = id;
      const span = await client.span(trace.traceId, id);
      if (selected === id) detail.replaceChildren(detailPane(span));
    };
    const steps = new Waterfall(trace.spans, select);
    const body = trace.spans.length > 0 ? el("div", "panes", steps.element, detail) : noSpans();
    pane.replaceChildren(header(trace, steps), body);
    const before = trace.spans.findIndex(({ id }) => id === selected);
    if (before >= 0) steps.select(before);
    else steps.selectNextOffender();
    waterfall = steps;
  }

  const draw = whenChanged(async ({ id, trace }: { id?: string; trace?: Flagged }) => {
    const view = trace && (await client.trace(trace.traceId));
    if (id !== current) return;
    if (view) show(view);
    else if (id)
      pane.replaceChildren(empty("This trace is not kept", "It made room for newer ones, or was not flagged."));
    else pane.replaceChildren(nothingFlagged());
  });

  return {
    element: el("div", "split", list, pane),
    async refresh(_, subject) {
      traces = await client.flagged();
      current = subject || (current ?? traces[0]?.traceId);
      drawList(traces, current);
      draw({ id: current, trace: traces.find(({ traceId }) => traceId === current) });
    },
    onKey(event) {
      if (!isShortcut(event)) return;
      const next = neighbour(traces, current, event.key);
      if (next) location.hash = `alerts/${next.traceId}`;
      if (event.key === "n") waterfall?.selectNextOffender();
    },
  };
}

function noSpans(): HTMLElement {
  const causes = "Its spans are still held by a sampler, were sent too long ago, or bypass redaction.";
  return empty("No spans to show", causes);
}

function header({ traceId, alerts, spans, truncated }: TraceView, waterfall: Waterfall): HTMLElement {
  const [tokens, cost] = [sum(spans.map((span) => span.tokens)), sum(spans.map((span) => span.cost))];
  const figures = [
    `${spans.length.toLocaleString("en")} spans`,
    duration(lengthOf(spans)),
    tokens > 0 && `${amount(tokens)} tokens`,
    cost > 0 && dollars(cost),
  ];
  return el(
    "header",
    "stack padded",
    alerts.map((alert) => finding(alert, true)),
    el(
      "div",
      "row muted",
      el("code", "clip", traceId),
      el("span", "clip", `· ${figures.filter(Boolean).join(" · ")}`),
      truncated && badge("too large to keep whole", "warning"),
      link(`#review/${traceId}`, "link push", "Review"),
      button("", () => waterfall.selectNextOffender(), "Next marked step", el("kbd", "", "n")),
    ),
  );
}
