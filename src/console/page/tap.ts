import type { ExporterView, TapItem } from "../api.js";
import { client } from "./client.js";
import { detailPane } from "./detail.js";
import { badge, button, el, empty, whenChanged } from "./dom.js";
import { moment } from "./format.js";
import type { View } from "./view.js";

const MAX_ROWS = 200;
const WITHHELD = "This exporter is sent text that bypasses redaction, so the console does not show it.";

export function tapView(): View {
  const choice = Object.assign(el("select"), { ariaLabel: "Exporter" });
  const [rows, pane] = [el("div"), el("div")];
  const pauseButton = button("push", () => setPaused(!paused), "Pause");
  let paused = false;
  let cursor = 0;

  function setPaused(value: boolean): void {
    paused = value;
    pauseButton.textContent = paused ? "Resume" : "Pause";
  }

  function restart(): void {
    cursor = 0;
    setPaused(false);
    rows.replaceChildren();
    pane.replaceChildren(
      empty("What this exporter is sent", "The newest items appear on the left. Choose one to read it."),
    );
  }

  function row({ time, signal, traceId, service, detail }: TapItem): HTMLElement {
    const open = () => {
      setPaused(true);
      for (const other of rows.children) other.ariaCurrent = String(other === element);
      pane.replaceChildren(detail ? detailPane(detail) : empty("Text withheld", WITHHELD));
    };
    const name = detail ? el("h2", "clip", detail.name) : el("span", "muted", "Text withheld");
    const element = button(
      "item",
      open,
      el("div", "row", badge(signal), name, el("span", "muted push", moment(time))),
      el("div", "muted clip", [service, traceId].filter(Boolean).join(" · ")),
    );
    return element;
  }

  async function poll(): Promise<void> {
    const [exporter, after] = [choice.value, cursor];
    const tap = await client.tap(exporter, after);
    if (paused || exporter !== choice.value || after !== cursor) return;
    cursor = tap.cursor;
    rows.prepend(...tap.items.map(row));
    while (rows.children.length > MAX_ROWS) rows.lastChild?.remove();
  }

  const drawChoices = whenChanged((exporters: readonly ExporterView[]) => {
    const chosen = choice.value;
    const option = ({ id, withheld }: ExporterView) =>
      new Option(withheld ? `${id} (not redacted)` : id, id, false, id === chosen);
    choice.replaceChildren(...exporters.map(option));
  });
  choice.onchange = () => {
    restart();
    void poll();
  };
  restart();

  const toolbar = el("div", "toolbar row", el("span", "muted", "Exporter"), choice, pauseButton);
  return {
    element: el("div", "split wide", el("div", "list", toolbar, rows), pane),
    async refresh({ exporters }) {
      drawChoices(exporters);
      if (!paused) await poll();
    },
  };
}
