// Axes, marks and legends in SVG. Text only ever enters the page as text nodes.

const INK = "#1c2128";
const BLUE = "#14508f";
const GREY = "#c4c9cf";
// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const DISTINCT = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#f0e442"];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value, digits = 3) =>
  value === null ? "–" : (value + 0).toLocaleString("en-US", { maximumFractionDigits: digits }).replace("-", "−");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => (whole ? `${number((100 * part) / whole, 1)}%` : "–");
const sum = (values) => values.reduce((a, b) => a + b, 0);
const shortened = (name, most) => ([...name].length > most ? [...name].slice(0, most - 1).join("") + "…" : name);

function canvas(width, height, ...children) {
  const font = { "font-family": "Helvetica, Arial, 'Liberation Sans', sans-serif", "font-size": 12 };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", fill: INK, ...font }, children);
}

const label = (x, y, text, anchor = "start", attributes = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);
const upright = (x, y, text) => label(0, 0, text, "middle", { transform: `translate(${x} ${y}) rotate(-90)` });
const box = (x, y, width, height, colour, ...children) => svg("rect", { x, y, width, height, fill: colour }, children);
const stroke = (d, colour = INK, attributes = {}) => svg("path", { d, fill: "none", stroke: colour, ...attributes });

function textWidth(text) {
  textWidth.context ??= document.createElement("canvas").getContext("2d");
  textWidth.context.font = "12px Helvetica, Arial, 'Liberation Sans', sans-serif";
  return textWidth.context.measureText(text).width;
}

/** The least of 1, 2 or 5 times a power of ten that is no less than `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

function ticks([low, high], most, finest = 0) {
  const step = roundStep(Math.max(Math.abs(high - low) / most, finest));
  const values = [];
  for (let i = Math.ceil(Math.min(low, high) / step - 1e-9); i <= Math.max(low, high) / step + 1e-9; i++) {
    values.push(i * step);
  }
  return values;
}

/** The range of some values, widened by a share of itself. It is never empty. */
function extent(values, margin = 0.05) {
  const known = values.filter((value) => value !== null);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 0];
  const padding = high > low ? margin * (high - low) : 1;
  return [low - padding, high + padding];
}

/** From 0 to a round number that no value exceeds. */
function fromZero(values) {
  const high = Math.max(...values.map((value) => value ?? 0)) || 1;
  const step = roundStep(high / 5);
  return [0, Math.ceil(high / step - 1e-9) * step];
}

/** A rectangle of a canvas, with a range of values along each side. Its methods return marks. */
class Frame {
  constructor(left, top, width, height, across, up) {
    Object.assign(this, { left, top, width, height, across, up, right: left + width, bottom: top + height });
  }

  x(value) {
    return +(this.left + (this.width * (value - this.across[0])) / (this.across[1] - this.across[0])).toFixed(2);
  }

  y(value) {
    return +(this.bottom - (this.height * (value - this.up[0])) / (this.up[1] - this.up[0])).toFixed(2);
  }

  xAxis(title, finest = 0) {
    const room = textWidth(number(this.across[1])) + 16;
    const values = ticks(this.across, Math.min(10, this.width / room), finest);
    return svg("g", { class: "x-axis" },
      stroke(`M${this.left} ${this.bottom + 0.5}H${this.right}`),
      values.map((value) => [
        stroke(`M${this.x(value)} ${this.bottom}v5`),
        title && label(this.x(value), this.bottom + 18, number(value, 6), "middle"),
      ]),
      title && label(this.left + this.width / 2, this.bottom + 35, title, "middle"));
  }

  yAxis(title, finest = 0, most = Math.max(2, this.height / 28)) {
    return svg("g", { class: "y-axis" },
      stroke(`M${this.left - 0.5} ${this.top}V${this.bottom}`),
      ticks(this.up, most, finest).map((value) => [
        stroke(`M${this.left} ${this.y(value)}h-5`),
        label(this.left - 8, this.y(value) + 4, number(value, 6), "end"),
      ]),
      upright(12, this.top + this.height / 2, title));
  }

  outline() {
    return stroke(`M${this.left - 0.5} ${this.top - 0.5}h${this.width + 1}v${this.height + 1}h${-this.width - 1}z`);
  }

  /** Runs of [x, y] for values in bins of `step` from `begin`. A null ends a run. */
  runs(values, begin, step) {
    const runs = [[]];
    values.forEach((value, i) => {
      const from = begin + i * step;
      const middle = (from + Math.min(from + step, this.across[1])) / 2;
      if (value === null) runs.push([]);
      else runs.at(-1).push([this.x(middle), this.y(value)]);
    });
    return runs.filter((run) => run.length);
  }

  curve(values, begin, step, colour) {
    const d = this.runs(values, begin, step).map((run) => `M${run.join("L")}h0`).join("");
    return stroke(d, colour, { "stroke-width": 1.4, "stroke-linejoin": "round", "stroke-linecap": "round" });
  }

  area(values, begin, step, colour) {
    const closed = (run) => `M${run[0][0]} ${this.bottom}L${run.join("L")}V${this.bottom}z`;
    return svg("path", { d: this.runs(values, begin, step).map(closed).join(""), fill: colour });
  }

  /** Bins of 1 hold whole numbers, so each stands over its own. */
  bars(counts, begin, step, colour) {
    const shift = step === 1 ? 0.5 : 0;
    return counts.map((count, i) => {
      const [from, to] = [begin + i * step, begin + (i + 1) * step];
      const height = Math.max(this.bottom - this.y(count), 1);
      return count > 0 && box(this.x(from - shift), this.bottom - height, this.x(to) - this.x(from) - 0.5, height, colour,
        svg("title", {}, `${number(from)} to under ${number(to)}: ${number(count)}`));
    });
  }

  /** A picture whose last column and row may reach past the frame by these factors, and are cut. */
  image(picture, wider = 1, taller = 1) {
    return svg("svg", { x: this.left, y: this.top, width: this.width, height: this.height },
      svg("image", {
        href: picture.url, width: this.width * wider, height: this.height * taller,
        preserveAspectRatio: "none", "image-rendering": "optimizeSpeed", style: "image-rendering:pixelated",
      }));
  }
}

/** Swatches for [colour, name] pairs, in rows of the given width. Returns the marks and their height. */
function legend(left, top, width, entries) {
  let [x, y] = [left, top];
  const marks = entries.map(([colour, name]) => {
    const room = textWidth(name) + 30;
    if (x > left && x + room - 14 > left + width) [x, y] = [left, y + 17];
    x += room;
    const edge = { stroke: "#8b939c", "stroke-width": 0.6 };
    return [fill(box(x - room, y, 11, 11, colour), edge, []), label(x - room + 16, y + 10, name)];
  });
  return { marks, height: y - top + 17 };
}

/** The scale of a picture, with the colour of missing data after it. */
function colourBar(left, top, picture, title, missing, ends = [picture.low, picture.high].map((end) => number(end, 6))) {
  const colours = picture.palette.slice(1);
  const start = left + textWidth(title) + 12 + textWidth(ends[0]) + 4;
  const end = start + 6 * colours.length;
  return [
    label(left, top + 10, title),
    label(start - 4, top + 10, ends[0], "end"),
    svg("g", { "shape-rendering": "crispEdges" }, colours.map((colour, i) => box(start + 6 * i, top, 6, 11, colour))),
    stroke(`M${start} ${top}H${end}v11H${start}z`, "#8b939c", { "stroke-width": 0.6 }),
    label(end + 4, top + 10, ends[1]),
    legend(end + textWidth(ends[1]) + 18, top, Infinity, [[picture.palette[0], missing]]).marks,
  ];
}

function save(drawing, title) {
  const url = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" }));
  html("a", { href: url, download: `${title.replace(/[^\p{L}\p{N}]+/gu, "-")}.svg` }).click();
  URL.revokeObjectURL(url);
}

/** `content` is a canvas, which can then be saved, or any other element. */
function figure(kind, title, content, ...caption) {
  const drawn = content instanceof SVGElement;
  if (drawn) content.setAttribute("aria-label", title);
  return html("figure", { class: kind },
    html("div", {}, html("h3", {}, title), drawn && html("button", { click: () => save(content, title) }, "Save SVG")),
    content,
    html("figcaption", {}, caption.filter(Boolean).join(" ")));
}

function table(header, rows) {
  return html("table", {},
    header && html("tr", {}, header.map((name) => html("th", {}, name))),
    rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))));
}
