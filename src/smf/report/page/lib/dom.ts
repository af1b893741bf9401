// Makes elements. Text only ever enters the page as text nodes.

export type Child = Node | string | false | null | undefined | Child[];
export type Attributes = Record<string, string | number | boolean | ((event: never) => void)>;

function isShown(child: unknown): child is Node | string {
  return child instanceof Node || typeof child === "string";
}

export function flattened(children: Child): (Node | string)[] {
  return ([children] as unknown[]).flat(Infinity).filter(isShown);
}

/** A function is a listener, and `false` leaves an attribute out. */
function filled<T extends Element>(node: T, attributes: Attributes, children: Child): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value as EventListener);
    else if (value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of flattened(children)) node.append(child);
  return node;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function refill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...flattened(children));
}

/** It scrolls by itself, so that no number breaks across lines. */
export function table(header: string[] | null, rows: Child[][]): HTMLElement {
  const head =
    header &&
    html(
      "tr",
      {},
      header.map((name) => html("th", {}, name)),
    );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return html("div", { class: "scroll", tabindex: 0 }, html("table", {}, head, body));
}
