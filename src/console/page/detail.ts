import type { Block, Detail } from "../api.js";
import { button, el, facts } from "./dom.js";

const PSEUDONYM = /(<[A-Z][A-Z_\d]+:[\da-f]+>)/;
/** Longer text is cut until asked for. */
const MAX_CHARACTERS = 4000;
/** Of an agent's history, only the end is new. */
const RECENT_BLOCKS = 4;

export function detailPane(detail: Detail): HTMLElement {
  const { name, input, output } = detail;
  const earlier = input.slice(0, -RECENT_BLOCKS);
  const attributes = Object.entries(detail.attributes).map(([label, text]) => ({ label, text }));
  return el(
    "div",
    "detail stack padded",
    el("h2", "", name),
    facts(detail.facts),
    input.length > 0 && el("h3", "", "Input"),
    folded("Earlier messages", earlier),
    input.slice(-RECENT_BLOCKS).map(block),
    output.length > 0 && el("h3", "", "Output"),
    output.map(block),
    folded("Attributes", attributes, input.length + output.length === 0),
  );
}

/** Users' text, with its pseudonyms set off. */
export function prose(text: string | undefined, limit = MAX_CHARACTERS): HTMLElement {
  if (!text) return el("p", "text muted", text === undefined ? "Not captured" : "Empty");
  const pieces = text
    .slice(0, limit)
    .split(PSEUDONYM)
    .map((piece, index) => (index % 2 ? el("mark", "", piece) : piece));
  const element = el("p", /^\s*[[{]/.test(text) ? "text data" : "text", pieces);
  const expand = () => element.replaceWith(prose(text, text.length));
  if (text.length > limit) element.append("… ", button("", expand, "Show all"));
  return element;
}

function block({ label, text }: Block): HTMLElement {
  return el("div", "block", el("div", "", label), prose(text));
}

function folded(summary: string, blocks: readonly Block[], open = false): HTMLElement | undefined {
  if (blocks.length === 0) return undefined;
  const details = el("details", "", el("summary", "", `${summary} (${blocks.length})`));
  details.addEventListener("toggle", () => details.append(el("div", "stack", blocks.map(block))), { once: true });
  return Object.assign(details, { open });
}
