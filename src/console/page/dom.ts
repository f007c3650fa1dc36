type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

/** An element with these classes. A string among its children becomes a text node, never markup. */
export function el<Tag extends keyof Tags>(tag: Tag, className = "", ...children: (Child | Child[])[]): Tags[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export function styled<E extends HTMLElement>(element: E, style: Partial<CSSStyleDeclaration>): E {
  Object.assign(element.style, style);
  return element;
}

export function link(href: string, className: string, ...children: Child[]): HTMLAnchorElement {
  return Object.assign(el("a", className, children), { href });
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
  return Object.assign(el("button", className, children), { type: "button", onclick });
}

export function badge(text: string, tone = ""): HTMLElement {
  return el("span", `badge ${tone}`, text);
}

export function empty(title: string, hint: string): HTMLElement {
  return el("div", "empty", el("h2", "", title), el("p", "", hint));
}

export function facts(values: Readonly<Record<string, string>>): HTMLElement {
  const pairs = Object.entries(values).map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
  return el("dl", "facts", pairs);
}

/** Runs `draw` only when its data has changed, so that polling disturbs no selection, tooltip or scroll. */
export function whenChanged<T>(draw: (data: T) => void): (data: T) => void {
  let drawn: string | undefined;
  return (data) => {
    const json = JSON.stringify(data);
    if (json !== drawn) draw(data);
    drawn = json;
  };
}
