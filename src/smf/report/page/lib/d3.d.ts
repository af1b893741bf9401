// The parts of D3 that the page uses. Debian packages these modules without their types.

declare module "d3-scale" {
  export interface Scale<Output = number> {
    (value: number): Output;
    domain(values: readonly number[]): this;
    domain(): [number, number];
    range<Next>(values: readonly Next[]): Scale<Next>;
    invert(value: Output): number;
    nice(count: number): this;
    ticks(count: number): number[];
  }
  export function scaleLinear(): Scale;
}

declare module "d3-color" {
  export function rgb(colour: string): { r: number; g: number; b: number };
}

declare module "d3-selection" {
  export interface Selection {
    call<Rest extends unknown[]>(use: (on: Selection, ...rest: Rest) => void, ...rest: Rest): this;
    attr(name: string, value: null): this;
    on(type: string, listener: null): this;
  }
  export function select(node: Element): Selection;
  /** The event that a behaviour is handling. */
  export const event: Event;
}

declare module "d3-axis" {
  import type { Scale } from "d3-scale";
  import type { Selection } from "d3-selection";

  export interface Axis {
    (group: Selection): void;
    tickValues(values: number[]): this;
    tickFormat(format: (value: number) => string): this;
    tickSizeInner(size: number): this;
    tickSizeOuter(size: number): this;
  }
  export function axisBottom(scale: Scale): Axis;
  export function axisLeft(scale: Scale): Axis;
}

declare module "d3-shape" {
  interface Shape<Point> {
    (points: readonly Point[]): string | null;
    x(get: (point: Point) => number): this;
    defined(test: (point: Point) => boolean): this;
  }
  export function line<Point>(): Shape<Point> & { y(get: (point: Point) => number): Shape<Point> };
  export function area<Point>(): Area<Point>;
  interface Area<Point> extends Shape<Point> {
    y0(get: (point: Point) => number): this;
    y1(get: (point: Point) => number): this;
  }
}

declare module "d3-zoom" {
  import type { Scale } from "d3-scale";
  import type { Selection } from "d3-selection";

  type Corners = [[number, number], [number, number]];
  export interface Transform {
    scale(factor: number): Transform;
    translate(x: number, y: number): Transform;
    rescaleX(scale: Scale): Scale;
  }
  export interface Zoom {
    (target: Selection): void;
    transform(target: Selection, transform: Transform): void;
    filter(test: () => boolean): this;
    clickDistance(pixels: number): this;
    extent(corners: Corners): this;
    translateExtent(corners: Corners): this;
    scaleExtent(factors: [number, number]): this;
    on(type: "zoom" | "end", listener: () => void): this;
  }
  export function zoom(): Zoom;
  export function zoomTransform(node: Element): Transform;
  export const zoomIdentity: Transform;
}
