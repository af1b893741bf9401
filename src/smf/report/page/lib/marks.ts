// Shapes, text and keys in SVG. A unit is always one pixel, so that text never shrinks.

import { INK } from "./colours";
import { type Attributes, type Child, html, svg } from "./dom";
import { FONT, textWidth, wrapped } from "./text";

export const LINE = 16;

/** Marks that begin at the top left, and the room that they take. */
export interface Block {
  marks: Child;
  height: number;
}

export function drawing(width: number, height: number, ...children: Child[]): SVGSVGElement {
  const style = { fill: INK, color: INK, "font-family": FONT, "font-size": 12 };
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", ...style },
    children,
  );
}

export function moved(x: number, y: number, ...children: Child[]): SVGElement {
  return svg("g", { transform: `translate(${x} ${y})` }, children);
}

export function clipped(width: number, height: number, ...children: Child[]): SVGElement {
  return svg("svg", { width, height }, children);
}

export function label(
  x: number,
  y: number,
  text: string,
  anchor = "start",
  more: Attributes = {},
): SVGElement {
  return svg("text", { x, y, "text-anchor": anchor, ...more }, text);
}

export function upright(x: number, y: number, text: string): SVGElement {
  return label(0, 0, text, "middle", { transform: `translate(${x} ${y}) rotate(-90)` });
}

export function paragraph(text: string, width: number, more: Attributes = {}): Block {
  const lines = wrapped(text, width);
  const marks = lines.map((line, i) => label(0, 11 + LINE * i, line, "start", more));
  return { marks, height: LINE * lines.length };
}

export function box(
  x: number,
  y: number,
  width: number,
  height: number,
  fill: string,
  tip = "",
): SVGElement {
  return svg("rect", { x, y, width, height, fill }, tip !== "" && svg("title", {}, tip));
}

export function stroke(d: string, colour = INK, more: Attributes = {}): SVGElement {
  return svg("path", { d, fill: "none", stroke: colour, ...more });
}

export const DASHED = { "stroke-dasharray": "4 3" };

/** One path for all, as thousands of circles would be slow. */
export function dots(points: number[][], colour: string, size: number): SVGElement {
  const d = points.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");
  return stroke(d, colour, { "stroke-width": size, "stroke-linecap": "round" });
}

/** Stretches pixels, given row by row, over a box. */
export function picture(
  pixels: Uint32Array<ArrayBuffer>,
  columns: number,
  width: number,
  height: number,
): SVGElement {
  const canvas = html("canvas", { width: columns, height: pixels.length / columns });
  canvas
    .getContext("2d")
    ?.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), columns), 0, 0);
  return svg("foreignObject", { width, height }, canvas);
}

export type Key = [colour: string, name: string];

const EDGE = { "stroke-width": 0.6 };

/** Swatches in rows. Names are never cut, since samples may differ in any part of theirs. */
export function legend(keys: Key[], width: number): Block {
  let [x, y, height] = [0, 0, 0];
  const marks = keys.map(([colour, name]) => {
    const text = paragraph(name, width - 16);
    const room = 16 + textWidth(name);
    if (x + room > width) [x, y] = [0, height];
    const swatch = [box(0, 1, 11, 11, colour), stroke("M0 1h11v11H0z", "#8b939c", EDGE)];
    const entry = moved(x, y, swatch, moved(16, 0, text.marks));
    x += room + 14;
    height = Math.max(height, y + text.height);
    return entry;
  });
  return { marks: svg("g", { class: "legend" }, marks), height };
}

export function colourBar(title: string, colours: string[], low: string, high: string): Block {
  const [start, width] = [textWidth(title) + textWidth(low) + 16, 90];
  const step = width / colours.length;
  const steps = colours.map((colour, i) => box(start + step * i, 1, step, 11, colour));
  const marks = [
    label(0, 11, title),
    label(start - 4, 11, low, "end"),
    svg("g", { "shape-rendering": "crispEdges" }, steps),
    stroke(`M${start} 1h${width}v11H${start}z`, "#8b939c", EDGE),
    label(start + width + 4, 11, high),
  ];
  return { marks, height: LINE };
}

/** One below the other. */
export function stacked(blocks: Block[]): Block {
  let height = 0;
  const marks = blocks.map((block) => {
    height += block.height;
    return moved(0, height - block.height, block.marks);
  });
  return { marks, height };
}
