// The colours of a heatmap's pixels.

import { data, type SizeClass } from "../data";
import { asPixels, NAVY, rising, WHITE } from "../lib/colours";
import { type Block, colourBar, type Key, legend } from "../lib/marks";
import { inWords, number } from "../lib/text";
import {
  ACCESSIBLE,
  baseAt,
  callsIn,
  FIRST_CLASS,
  featureAt,
  MODIFIED,
  type Molecule,
  NONE,
  PROTECTED,
} from "./molecules";
import type { Scene } from "./scene";

/** From afar, a pixel without a call shows the nearest within so many bases. */
export const REACH = 40;

export interface Painter {
  /** Fills one row, which is white at first. */
  paint(molecule: Molecule, row: Uint32Array): void;
  describe(molecule: Molecule, offset: number): string;
  key: Block;
}

export function className({ name, lengths }: SizeClass): string {
  if (!lengths) return inWords(name);
  const { least, below } = lengths;
  return `${inWords(name)}, ${below === null ? `from ${number(least)}` : `${number(least)}–${number(below - 1)}`} bases`;
}

/** Warm for what is shorter than a nucleosome, and else a pale blue. */
function classColours(): string[] {
  const families = [
    ["#c2410c", "#f0a830", "#8f2d56"],
    ["#c3def2", "#74aed8", "#9bd3c5"],
  ];
  const used = [0, 0];
  return data.classes.map(({ name, isFootprint, lengths }) => {
    if (!isFootprint) return NAVY;
    const family = (lengths ? lengths.least >= 80 : /nucleosome|large/.test(name)) ? 1 : 0;
    return families[family][used[family]++ % families[family].length];
  });
}

const hasClasses = data.classes.length > 0;
/** By the value of a base. */
export const BASE_COLOURS = [WHITE, hasClasses ? "#d9d5cf" : "#c3def2", NAVY, ...classColours()];
const BASE_PIXELS = asPixels(BASE_COLOURS);

export function describeBase(molecule: Molecule, offset: number): string {
  const state = baseAt(molecule, offset);
  if (state === NONE) return "No state";
  const feature = featureAt(molecule, offset);
  const name =
    state >= FIRST_CLASS
      ? inWords(data.classes[state - FIRST_CLASS].name)
      : state === ACCESSIBLE
        ? "Accessible"
        : "Protected";
  if (!feature) return name;
  const length = `${feature.isCut ? "at least " : ""}${number(feature.end - feature.begin)} bases`;
  return `${name}, ${length}, score ${number(feature.score, 1)}`;
}

/** A pixel shows the base at its middle. */
export function statePainter(scene: Scene): Painter {
  const middles = Int32Array.from({ length: scene.width }, (_, x) => scene.offsetAt(x + 0.5));
  const classes = data.classes.flatMap((one, i): Key[] =>
    one.isFootprint ? [[BASE_COLOURS[FIRST_CLASS + i], className(one)]] : [],
  );
  const rest: Key = [BASE_COLOURS[PROTECTED], hasClasses ? "Protected, no class" : "Protected"];
  return {
    paint({ bases, span: [begin] }, row) {
      for (let x = 0; x < row.length; x++) {
        const at = middles[x] - begin;
        if (at >= 0 && at < bases.length) row[x] = BASE_PIXELS[bases[at]];
      }
    },
    describe: describeBase,
    key: legend([[NAVY, "Accessible"], ...classes, rest, [WHITE, "No state"]], scene.width),
  };
}

const SHARES = rising(16);
const SHARE_PIXELS = asPixels(SHARES);
const BETWEEN_SITES = "#f2f2f0";
/** By the value of a call, from close by. */
export const CALL_COLOURS = [BETWEEN_SITES, "#9cc7e8", NAVY];
const CALL_PIXELS = asPixels(CALL_COLOURS);

function isSequenced({ span, gap }: Molecule, offset: number): boolean {
  return offset >= span[0] && offset < span[1] && (offset < gap[0] || offset >= gap[1]);
}

/** The call nearest to an offset that lies just before `site`, among the molecule's own sites. */
function nearestCall(
  calls: Uint8Array,
  offsets: number[],
  first: number,
  site: number,
  offset: number,
): number {
  for (let left = site - 1, right = site; ; ) {
    const toLeft = left >= 0 ? offset - offsets[first + left] : Infinity;
    const toRight = right < calls.length ? offsets[first + right] - offset : Infinity;
    if (Math.min(toLeft, toRight) > REACH) return NONE;
    const call = calls[toLeft <= toRight ? left-- : right++];
    if (call !== NONE) return call;
  }
}

function paintShares(molecule: Molecule, kind: number, edges: Int32Array, row: Uint32Array): void {
  const { offsets, before } = molecule.sites[kind];
  const calls = molecule.calls[kind];
  const [begin, end] = molecule.span;
  const first = before[begin];
  for (let x = 0; x < row.length; x++) {
    const from = Math.max(edges[x], begin);
    const to = Math.min(Math.max(edges[x + 1], edges[x] + 1), end);
    if (from >= to) continue;
    let known = 0;
    let modified = 0;
    for (let site = before[from] - first, last = before[to] - first; site < last; site++) {
      known += calls[site] === NONE ? 0 : 1;
      modified += calls[site] === MODIFIED ? 1 : 0;
    }
    const middle = (from + to) >> 1;
    if (known === 0) {
      const call = isSequenced(molecule, middle)
        ? nearestCall(calls, offsets, first, before[middle] - first, middle)
        : NONE;
      if (call === NONE) continue;
      known = 1;
      modified = call === MODIFIED ? 1 : 0;
    }
    row[x] = SHARE_PIXELS[Math.round(((SHARES.length - 1) * modified) / known)];
  }
}

function paintSites(molecule: Molecule, kind: number, middles: Int32Array, row: Uint32Array): void {
  const { before } = molecule.sites[kind];
  const first = before[molecule.span[0]];
  for (let x = 0; x < row.length; x++) {
    const at = middles[x];
    if (isSequenced(molecule, at))
      row[x] =
        CALL_PIXELS[before[at + 1] > before[at] ? molecule.calls[kind][before[at] - first] : NONE];
  }
}

export function describeCall(molecule: Molecule, kind: number, begin: number, end: number): string {
  const calls = callsIn(molecule, kind, begin, end);
  const modified = calls.filter(([, call]) => call === MODIFIED).length;
  if (calls.length > 1) return `${modified} of ${calls.length} calls modified`;
  return calls.length === 0 ? "No call" : modified ? "Modified" : "Unmodified";
}

/** From afar a pixel shows the share of its calls that are modified, and from close by each site. */
export function callPainter(scene: Scene, kind: number): Painter {
  const shift = scene.isClose ? 0.5 : 0;
  const offsets = Int32Array.from({ length: scene.width + 1 }, (_, x) => scene.offsetAt(x + shift));
  const names = ["No call", "Unmodified", "Modified"];
  const sites = CALL_COLOURS.map((colour, call): Key => [colour, names[call]]).reverse();
  const basesInPixel = Math.ceil(1 / scene.pixelsPerBase);
  return {
    paint: (molecule, row) =>
      (scene.isClose ? paintSites : paintShares)(molecule, kind, offsets, row),
    describe: (molecule, offset) => describeCall(molecule, kind, offset, offset + basesInPixel),
    key: scene.isClose ? legend(sites, scene.width) : colourBar("Share modified", SHARES, "0", "1"),
  };
}
