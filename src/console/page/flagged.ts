/** What the Alerts and Review tabs share. */
import type { AlertView, Flagged } from "../api.js";
import { badge, el, empty, facts, link, whenChanged } from "./dom.js";
import { moment, title } from "./format.js";

export const nothingFlagged = () =>
  empty("No alerts yet", "When the detect processor flags a trace, it is kept here with its steps and messages.");

/** Returns a function that fills `list` with links to flagged traces within a tab. */
export function flaggedList(list: HTMLElement, tab: string): (traces: readonly Flagged[], current?: string) => void {
  const draw = whenChanged((traces: readonly Flagged[]) =>
    list.replaceChildren(...traces.map((trace) => entry(trace, tab))),
  );
  const reveal = whenChanged((current?: string) => {
    if (current) list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  });
  return (traces, current) => {
    draw(traces);
    for (const [index, item] of [...list.children].entries())
      item.ariaCurrent = String(traces[index]?.traceId === current);
    reveal(current);
  };
}

function entry({ traceId, alerts, review }: Flagged, tab: string): HTMLElement {
  const [{ signature, service, summary, time }] = alerts as [AlertView];
  return link(
    `#${tab}/${traceId}`,
    "item",
    el(
      "div",
      "row",
      el("h2", "clip", title(signature)),
      alerts.length > 1 && badge(`+${alerts.length - 1}`),
      review && badge(review.verdict, review.verdict),
      el("span", "muted push", moment(time)),
    ),
    el("div", "muted clip", [service, summary].filter(Boolean).join(" · ")),
  );
}

export function finding({ signature, severity, summary, evidence }: AlertView, withEvidence: boolean): HTMLElement {
  // Evidence that lists spans is shown by marking them.
  const plain = Object.entries(evidence).filter(([, value]) => !/\b[\da-f]{16}\b/.test(value));
  return el(
    "div",
    "finding",
    el("div", "row", el("h1", "", title(signature)), badge(severity, severity)),
    el("p", "text", summary),
    withEvidence && facts(Object.fromEntries(plain.map(([name, value]) => [title(name), value]))),
  );
}

/** Whether a key is meant as a shortcut, and not as typing or as a command to the browser. */
export function isShortcut({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return !(target instanceof HTMLTextAreaElement || ctrlKey || metaKey || altKey);
}

/** The trace that `j` (down) or `k` (up) leads to. */
export function neighbour(traces: readonly Flagged[], current: string | undefined, key: string): Flagged | undefined {
  const step = { j: 1, k: -1 }[key];
  return step === undefined ? undefined : traces[traces.findIndex(({ traceId }) => traceId === current) + step];
}
