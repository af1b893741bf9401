// A figure's frame on the page, and its copy in a file.

import { SOFT, WHITE } from "./colours";
import { type Child, html, svg } from "./dom";
import { BELOW, BESIDE, type Domain, Frame } from "./frame";
import { type Block, box, drawing, moved, paragraph, stacked } from "./marks";

export interface Heading {
  /** The figure's class. */
  kind: string;
  title: string;
  /** Its samples, strands and place. */
  about: string;
}

/** A file cannot hold a canvas. */
function withImages(original: SVGSVGElement): Element {
  const copy = original.cloneNode(true) as SVGSVGElement;
  const canvases = original.querySelectorAll("canvas");
  copy.querySelectorAll("foreignObject").forEach((holder, i) => {
    const size = { width: holder.width.baseVal.value, height: holder.height.baseVal.value };
    const sharp = { "image-rendering": "optimizeSpeed", style: "image-rendering:pixelated" };
    const image = svg("image", { ...size, ...sharp, preserveAspectRatio: "none" });
    // Drawing programs know only this older form.
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvases[i].toDataURL());
    holder.replaceWith(image);
  });
  return copy;
}

function save({ title, about }: Heading, content: SVGSVGElement): void {
  const { width, height } = content.viewBox.baseVal;
  const margin = 8;
  const head = stacked([
    paragraph(title, width * 0.9, { "font-weight": "bold" }),
    paragraph(about, width, { fill: SOFT }),
  ]);
  const size = [width + 2 * margin, head.height + height + 3 * margin] as const;
  const whole = drawing(
    ...size,
    svg("title", {}, `${title}: ${about}`),
    box(0, 0, ...size, WHITE),
    moved(margin, margin, head.marks, moved(0, head.height + margin, withImages(content))),
  );
  const text = new XMLSerializer().serializeToString(whole);
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  const name = `${title} ${about}`.replace(/(?<=\d),(?=\d)/g, "").replace(/[^\p{L}\p{N}_]+/gu, "-");
  html("a", { href, download: `${name.slice(0, 230)}.svg` }).click();
  URL.revokeObjectURL(href);
}

export function headOf(heading: Heading, content: Element): HTMLElement {
  const isDrawn = content instanceof SVGSVGElement;
  if (isDrawn) content.setAttribute("aria-label", `${heading.title}: ${heading.about}`);
  return html(
    "header",
    {},
    html("h3", {}, heading.title),
    isDrawn && html("button", { class: "link", click: () => save(heading, content) }, "Save SVG"),
    html("p", { class: "about" }, heading.about),
  );
}

export type Sentence = string | false;

export function captionOf(sentences: Sentence[]): HTMLElement {
  return html("figcaption", {}, sentences.filter(Boolean).join(" "));
}

export function figure(heading: Heading, content: Element, ...caption: Sentence[]): HTMLElement {
  return html(
    "figure",
    { class: heading.kind },
    headOf(heading, content),
    content,
    captionOf(caption),
  );
}

/** Equal columns that fill the page. Figures are drawn to their `width`. */
export class Grid {
  static readonly #gap = 24;
  readonly #columns: number;
  readonly width: number;

  constructor(pageWidth: number, leastWidth: number) {
    this.#columns = Math.max(1, Math.floor((pageWidth + Grid.#gap) / (leastWidth + Grid.#gap)));
    this.width = Math.floor((pageWidth + Grid.#gap) / this.#columns) - Grid.#gap;
  }

  of(...figures: Child[]): HTMLElement {
    const style = `grid-template-columns: repeat(${this.#columns}, ${this.width}px); column-gap: ${Grid.#gap}px`;
    return html("div", { class: "grid", style }, figures);
  }
}

export interface Plot {
  width: number;
  /** Of the frame alone. */
  height: number;
  across: Domain;
  up: Domain;
  marks(frame: Frame): Child;
  key?: Block;
  /** The room for the vertical axis. */
  beside?: number;
}

/** A drawing of one frame, with room for its axes and its key. */
export function plot({
  width,
  height,
  across,
  up,
  marks,
  key,
  beside = BESIDE,
}: Plot): SVGSVGElement {
  const frame = new Frame(width - beside - 14, height, across, up);
  const bottom = 10 + height + BELOW;
  const keyed = key && moved(1, bottom + 4, key.marks);
  return drawing(
    width,
    bottom + (key ? key.height + 6 : 0),
    moved(beside, 10, marks(frame)),
    keyed,
  );
}
