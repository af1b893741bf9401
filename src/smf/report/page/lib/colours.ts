import { rgb } from "d3-color";
import { scaleLinear } from "d3-scale";

export const INK = "#1c2128";
export const SOFT = "#57606a";
export const GREY = "#c4c9cf";
export const BLUE = "#14508f";
export const NAVY = "#0a2f66";
export const AMBER = "#e69f00";
export const RUST = "#b3470a";
/** For what the reader has chosen. No data have it. */
export const MAGENTA = "#e0119d";
export const WHITE = "#ffffff";

/** Okabe and Ito's colours, which readers with any common colour blindness can tell apart. */
export const DISTINCT = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#000000",
  "#f0e442",
];

/** `count` colours, evenly spaced through the stops. */
function ramp(stops: string[], count: number): string[] {
  const scale = scaleLinear()
    .domain([...stops.keys()])
    .range(stops);
  return Array.from({ length: count }, (_, i) => scale((i * (stops.length - 1)) / (count - 1)));
}

export function rising(count: number): string[] {
  return ramp(["#e3eef8", "#5b9fd0", "#1d5c9e", NAVY], count);
}

export function diverging(count: number): string[] {
  return ramp([BLUE, "#79b1d8", WHITE, "#f0a062", "#9c3106"], count);
}

/** Clusters have numbers, and the states of a motif have names. */
export function clusterColour(name: string): string {
  if (/^\d+$/.test(name)) return DISTINCT[Number(name) % DISTINCT.length];
  const states = new Map([
    ["bound", DISTINCT[1]],
    ["open", NAVY],
    ["nucleosome", DISTINCT[5]],
  ]);
  return states.get(name) ?? GREY;
}

/** Colours as the pixels of a canvas hold them. */
export function asPixels(colours: string[]): Uint32Array {
  const channels = colours.map((colour) => rgb(colour)).flatMap(({ r, g, b }) => [r, g, b, 255]);
  return new Uint32Array(Uint8Array.from(channels).buffer);
}
