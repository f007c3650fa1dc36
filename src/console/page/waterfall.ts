import type { SpanRow } from "../api.js";
import { badge, el, styled } from "./dom.js";
import { duration } from "./format.js";

/** As in the style sheet. */
const ROW_HEIGHT = 28;
const INDENT = 14;
const MAX_INDENTS = 10;

/** A trace's spans on a time line. Only the rows in sight exist, so a trace of any length is quick. */
export class Waterfall {
  readonly element: HTMLElement;
  private readonly canvas = el("div", "canvas");
  private readonly length: number;
  private selected = -1;

  constructor(
    private readonly spans: readonly SpanRow[],
    private readonly onSelect: (span: SpanRow) => void,
  ) {
    this.length = lengthOf(spans) || 1;
    this.canvas.style.height = `${spans.length * ROW_HEIGHT}px`;
    this.element = Object.assign(el("div", "waterfall", this.canvas), {
      role: "listbox",
      ariaLabel: "Spans",
      tabIndex: 0,
    });
    this.element.onscroll = () => this.draw();
    this.element.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.select(this.selected + step);
    };
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  select(index: number): void {
    const span = this.spans[index];
    if (!span) return;
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) this.element.scrollTop = top - clientHeight / 2;
    this.selected = index;
    this.draw();
    this.onSelect(span);
  }

  /** Selects the next span that an alert points at, or the first span if there is none. */
  selectNextOffender(): void {
    const offenders = this.spans.flatMap(({ signatures }, index) => (signatures.length > 0 ? index : []));
    this.select(offenders.find((index) => index > this.selected) ?? offenders[0] ?? 0);
  }

  private draw(): void {
    const first = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const inSight = this.spans.slice(first, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1);
    this.canvas.replaceChildren(...inSight.map((span, index) => this.row(span, first + index)));
  }

  private row({ name, kind, depth, offset, duration: time, failed, signatures }: SpanRow, index: number): HTMLElement {
    const share = (milliseconds: number) => `${(100 * milliseconds) / this.length}%`;
    const label = el(
      "div",
      "row",
      el("span", "dot"),
      el("span", "clip", name),
      failed && badge("error", "warning"),
      signatures.map((signature) => badge(signature, "error")),
    );
    const row = el(
      "div",
      `span kind-${kind} ${signatures.length > 0 ? "offending" : ""}`,
      styled(label, { paddingLeft: `${Math.min(depth, MAX_INDENTS) * INDENT}px`, overflow: "hidden" }),
      el("div", "", styled(el("div", "bar"), { marginLeft: share(offset), width: share(time) })),
      el("div", "", duration(time)),
    );
    return Object.assign(styled(row, { top: `${index * ROW_HEIGHT}px` }), {
      role: "option",
      title: name,
      ariaSelected: String(index === this.selected),
      onclick: () => this.select(index),
    });
  }
}

export function lengthOf(spans: readonly SpanRow[]): number {
  return spans.reduce((end, { offset, duration }) => Math.max(end, offset + duration), 0);
}
