import { type Axis, axisBottom, axisLeft } from "d3-axis";
import { type Scale, scaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { area, line } from "d3-shape";
import { type Child, svg } from "./dom";
import { label, stroke, upright } from "./marks";
import { number, textWidth } from "./text";

export type Domain = readonly [number, number];

/** A value of NaN breaks a curve. */
export interface Point {
  at: number;
  value: number;
}

export interface Estimate extends Point {
  low: number;
  high: number;
}

/** The room that an axis takes below a frame, and to its left. */
export const BELOW = 40;
export const BESIDE = 56;

/** A round range that holds 0 and all values. */
export function roundDomain(values: number[]): Domain {
  const known = values.filter(Number.isFinite);
  const low = known.reduce((a, b) => Math.min(a, b), 0);
  const high = known.reduce((a, b) => Math.max(a, b), 0);
  return scaleLinear()
    .domain([low, high > low ? high : 1])
    .nice(5)
    .domain();
}

/** As many round values as have room, but at least two. */
function tickValues(scale: Scale, room: number, whole: boolean): number[] {
  let values: number[] = [];
  for (let count = 10; count > 0; count--) {
    const fewer = scale.ticks(count).filter((value) => !whole || Number.isInteger(value));
    if (fewer.length < 2) return values.length ? [values[0], values[values.length - 1]] : fewer;
    values = fewer;
    if (Math.abs(scale(values[1]) - scale(values[0])) >= room) break;
  }
  return values;
}

function drawn(axis: Axis, kind: string, y: number): SVGElement {
  const group = svg("g", { class: kind, transform: `translate(0 ${y})` });
  select(group)
    .call(axis.tickSizeInner(4).tickSizeOuter(0))
    .attr("font-size", null)
    .attr("font-family", null);
  return group;
}

const rounded = (pixels: number): number => Math.round(pixels * 100) / 100;

/** A rectangle with its corner at 0, and a range of values along each side. Methods give marks. */
export class Frame {
  readonly x: Scale;
  readonly y: Scale;

  constructor(
    readonly width: number,
    readonly height: number,
    across: Domain,
    up: Domain,
  ) {
    this.x = scaleLinear().domain(across).range([0, width]);
    this.y = scaleLinear().domain(up).range([height, 0]);
  }

  /** Without a title it has ticks alone. A label may stick out to the right by `overhang`. */
  xAxis(title: string, whole = false, overhang = 12): Child {
    const widest = Math.max(...this.x.ticks(5).map((value) => textWidth(number(value, 6))));
    const fits = (value: number): boolean => this.x(value) + widest / 2 <= this.width + overhang;
    const axis = axisBottom(this.x)
      .tickValues(tickValues(this.x, widest + 12, whole))
      .tickFormat((value) => (title && fits(value) ? number(value, 6) : ""));
    return [
      drawn(axis, "x-axis", this.height),
      title && label(this.width / 2, this.height + 34, title, "middle"),
    ];
  }

  yAxis(title: string, whole = false, beside = BESIDE): Child {
    const axis = axisLeft(this.y)
      .tickValues(tickValues(this.y, Math.max(18, this.height / 8), whole))
      .tickFormat((value) =>
        Math.abs(value) >= 1e4 && beside === BESIDE ? `${number(value / 1e3)}k` : number(value, 6),
      );
    return [drawn(axis, "y-axis", 0), upright(11 - beside, this.height / 2, title)];
  }

  outline(): SVGElement {
    return stroke(`M-0.5 -0.5h${this.width + 1}v${this.height + 1}H-0.5z`);
  }

  curve(points: Point[], colour: string): SVGElement {
    const path = line<Point>()
      .y(({ value }) => rounded(this.y(value)))
      .x(({ at }) => rounded(this.x(at)))
      .defined(({ value }) => !Number.isNaN(value));
    const style = {
      class: "curve",
      "stroke-width": 1.4,
      "stroke-linejoin": "round",
      "stroke-linecap": "round",
    };
    return stroke(path(points) ?? "", colour, style);
  }

  band(points: Estimate[], fill: string, opacity = 0.18): SVGElement {
    const path = area<Estimate>()
      .x(({ at }) => rounded(this.x(at)))
      .y0(({ low }) => rounded(this.y(low)))
      .y1(({ high }) => rounded(this.y(high)))
      .defined(({ value }) => !Number.isNaN(value));
    return svg("path", { class: "band", d: path(points) ?? "", fill, "fill-opacity": opacity });
  }
}
