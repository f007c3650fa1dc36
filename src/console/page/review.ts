import type { Flagged, Review, TraceView } from "../api.js";
import { client } from "./client.js";
import { prose } from "./detail.js";
import { button, el, link, whenChanged } from "./dom.js";
import { finding, flaggedList, isShortcut, neighbour, nothingFlagged } from "./flagged.js";
import type { View } from "./view.js";

type Verdict = Review["verdict"];

const key = (name: string) => el("kbd", "", name);

export function reviewView(): View {
  return new ReviewView();
}

class ReviewView implements View {
  readonly element: HTMLElement;
  private readonly list = el("div");
  private readonly drawList = flaggedList(this.list, "review");
  private readonly progress = el("span", "muted");
  private readonly exportButton = button("push", downloadGoldenSet, "Export golden set");
  private readonly pane = el("div", "stack padded");
  private readonly comment = Object.assign(el("textarea"), {
    rows: 3,
    maxLength: 10_000,
    ariaLabel: "Comment",
    placeholder: "What went wrong, or why this is fine",
    // A comment on a reviewed trace is saved as it is left; otherwise it goes with the verdict.
    onchange: () => this.shown?.review && this.save(this.shown, this.shown.review.verdict),
  });
  /** Comments that wait for their verdict, by trace. */
  private readonly drafts = new Map<string, string>();
  private traces: Flagged[] = [];
  private current: string | undefined;
  /** What the reviewer is looking at, and so what a verdict applies to. */
  private shown: TraceView | undefined;
  private saving: Promise<unknown> = Promise.resolve();

  constructor() {
    const toolbar = el("div", "toolbar row", this.progress, this.exportButton);
    this.element = el("div", "split", el("div", "list", toolbar, this.list), this.pane);
  }

  async refresh(_: unknown, subject: string): Promise<void> {
    this.traces = await client.flagged();
    const reviewed = this.traces.filter(({ review }) => review).length;
    const find = (id: string | undefined) => this.traces.find(({ traceId }) => traceId === id);
    const trace = find(subject) ?? find(this.current) ?? this.traces.find(({ review }) => !review) ?? this.traces[0];
    this.current = trace?.traceId;
    this.progress.textContent = `${reviewed} of ${this.traces.length} reviewed`;
    this.exportButton.disabled = reviewed === 0;
    this.drawList(this.traces, this.current);
    this.load(trace);
  }

  onKey(event: KeyboardEvent): void {
    if (event.key === "Escape") this.comment.blur();
    if (!isShortcut(event) || event.repeat) return;
    const next = neighbour(this.traces, this.current, event.key);
    const actions = new Map([
      ["p", () => this.judge("pass")],
      ["f", () => this.judge("fail")],
      ["u", () => this.judge(undefined)],
      ["c", async () => this.comment.focus()],
    ]);
    if (next) location.hash = `review/${next.traceId}`;
    else if (actions.has(event.key)) event.preventDefault();
    void actions.get(event.key)?.();
  }

  private readonly load = whenChanged(async (trace: Flagged | undefined) => {
    const view = trace && (await client.trace(trace.traceId));
    if (view?.traceId !== this.current) return;
    if (view) this.show(view);
    else this.pane.replaceChildren(nothingFlagged());
  });

  private show(trace: TraceView): void {
    const { traceId, alerts, input, output, review } = trace;
    const wasTyping = document.activeElement === this.comment;
    if (this.shown?.traceId !== traceId) {
      if (this.shown && !this.shown.review) this.drafts.set(this.shown.traceId, this.comment.value);
      this.comment.value = review?.comment ?? this.drafts.get(traceId) ?? "";
    }
    this.shown = trace;
    const side = (heading: string, text?: string) => el("section", "card stack", el("h3", "", heading), prose(text));
    const choice = (verdict: Verdict, label: string) =>
      Object.assign(
        button(verdict, () => this.judge(verdict), label, key(verdict.charAt(0))),
        {
          ariaPressed: String(review?.verdict === verdict),
        },
      );
    this.pane.replaceChildren(
      ...alerts.map((alert) => finding(alert, false)),
      el("div", "exchange", side("Input", input), side("Answer", output)),
      this.comment,
      el(
        "div",
        "row verdict",
        choice("pass", "Pass"),
        choice("fail", "Fail"),
        review && button("", () => this.judge(undefined), "Take back", key("u")),
        link(`#alerts/${traceId}`, "link", "See every step"),
        el("span", "muted push", key("c"), " comment, ", key("esc"), " leave it, ", key("j"), " ", key("k"), " move"),
      ),
    );
    if (wasTyping) this.comment.focus();
  }

  /** Stores the verdict, then moves on to the next trace that has none. */
  private async judge(verdict: Verdict | undefined): Promise<void> {
    const { shown, traces } = this;
    if (!shown || shown.traceId !== this.current) return;
    await this.save(shown, verdict);
    const at = traces.findIndex(({ traceId }) => traceId === shown.traceId);
    const next = verdict && [...traces.slice(at + 1), ...traces.slice(0, at)].find(({ review }) => !review);
    if (next) location.hash = `review/${next.traceId}`;
    else await this.refresh(undefined, shown.traceId);
  }

  /** Saves go out in order, so that a comment's cannot overtake the verdict that follows it. */
  private save({ traceId }: TraceView, verdict: Verdict | undefined): Promise<unknown> {
    const review = verdict && { verdict, comment: this.comment.value };
    const send = () => client.review(traceId, review);
    this.saving = this.saving.then(send, send);
    return this.saving;
  }
}

async function downloadGoldenSet(): Promise<void> {
  const href = URL.createObjectURL(await client.goldenSet());
  Object.assign(link(href, ""), { download: "golden-set.jsonl" }).click();
  URL.revokeObjectURL(href);
}
