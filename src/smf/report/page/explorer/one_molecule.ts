// The molecule that was clicked.

import { data } from "../data";
import { BLUE, WHITE } from "../lib/colours";
import { html, svg, table } from "../lib/dom";
import type { Estimate } from "../lib/frame";
import { box, clipped, label, moved, picture, stroke } from "../lib/marks";
import { inWords, number, textWidth } from "../lib/text";
import { clusterName } from "./heatmaps";
import {
  callsIn,
  type Feature,
  FIRST_CLASS,
  featureAt,
  MODIFIED,
  type Molecule,
  strandOf,
} from "./molecules";
import { BASE_COLOURS, CALL_COLOURS, describeBase, describeCall, statePainter } from "./painting";
import type { Scene, Track } from "./scene";
import { strandsName } from "./series";

/** Modified calls point up, and unmodified ones down. */
function callsTrack(scene: Scene, molecule: Molecule, kind: number): Track {
  const calls = callsIn(molecule, kind, scene.visible.begin, scene.visible.end);
  const ticks = CALL_COLOURS.map((colour, value) => {
    const own = calls.filter(([, call]) => call === value);
    const d = own
      .map(([at]) => `M${scene.x(at + 0.5).toFixed(1)} 15v${value === MODIFIED ? -11 : 8}`)
      .join("");
    return stroke(d, colour, { "stroke-width": Math.max(1, Math.min(5, scene.pixelsPerBase - 1)) });
  });
  return {
    marks: [
      label(-8, 19, data.calls[kind], "end"),
      clipped(scene.width, 26, svg("g", { class: "ticks" }, ticks)),
    ],
    height: 26,
    probe: (offset) => ({
      lines: [describeCall(molecule, kind, offset, offset + Math.ceil(1 / scene.pixelsPerBase))],
    }),
  };
}

function chanceOfAccess({ sizeClass, posterior }: Feature): number {
  return data.classes[sizeClass].isFootprint ? 1 - posterior : posterior;
}

function posteriorAt(molecule: Molecule, offset: number): number {
  if (molecule.posteriors.length)
    return ((molecule.posteriors[offset - molecule.span[0]] || NaN) - 1) / 20;
  const feature = featureAt(molecule, offset);
  return feature ? chanceOfAccess(feature) : NaN;
}

function posteriorTrack(scene: Scene, molecule: Molecule): Track {
  const frame = scene.frame(40, [0, 1]);
  const points = Array.from({ length: scene.width + 1 }, (_, x): Estimate => {
    const value = posteriorAt(molecule, scene.offsetAt(x));
    return { at: frame.x.invert(x), value, low: 0, high: value };
  });
  return {
    marks: moved(
      0,
      8,
      svg(
        "g",
        { class: "posterior" },
        frame.band(points, BLUE),
        frame.curve(points, BLUE),
        frame.yAxis("Open", true),
      ),
    ),
    height: 54,
    probe: (offset) => ({
      lines: [`Posterior of being accessible: ${number(posteriorAt(molecule, offset), 2)}`],
    }),
  };
}

function footprintsOf({ features }: Molecule): Feature[] {
  return features.filter(({ sizeClass }) => data.classes[sizeClass].isFootprint);
}

function statesTrack(scene: Scene, molecule: Molecule): Track {
  const pixels = new Uint32Array(scene.width).fill(0xffffffff);
  statePainter(scene).paint(molecule, pixels);
  const scores = footprintsOf(molecule).map(({ begin, end, score }) => {
    const [from, to] = [Math.max(scene.x(begin), 0), Math.min(scene.x(end), scene.width)];
    const text = number(score, 0);
    const halo = { stroke: WHITE, "stroke-width": 2.5, "paint-order": "stroke", "font-size": 11 };
    return to - from > textWidth(text) && label((from + to) / 2, 13, text, "middle", halo);
  });
  return {
    marks: [
      data.classes.length > 0 && label(-8, 13, "Scores", "end"),
      picture(pixels, scene.width, scene.width, 18),
      scores,
    ],
    height: 20,
    probe: (offset) => ({ lines: [describeBase(molecule, offset)] }),
  };
}

export function moleculeTracks(scene: Scene, molecule: Molecule): Track[] {
  const hasPosteriors =
    molecule.posteriors.length > 0 || molecule.features.some(({ posterior }) => posterior >= 0);
  return [
    ...data.calls.map((_, kind) => callsTrack(scene, molecule, kind)),
    ...(hasPosteriors ? [posteriorTrack(scene, molecule)] : []),
    ...(data.hasStates ? [statesTrack(scene, molecule)] : []),
  ];
}

export function moleculeAbout(molecule: Molecule): string {
  const { sample, haplotype } = molecule.panel;
  return `${sample}${haplotype && ` HP=${haplotype}`} · ${strandsName([strandOf(molecule.panel)])}`;
}

export function moleculeFacts(molecule: Molecule): HTMLElement {
  const { first } = data.loci[molecule.panel.locus];
  const facts = molecule.facts.map((fact, i) => [
    data.facts[i],
    typeof fact === "string" ? fact : number(fact),
  ]);
  if (molecule.cluster) facts.unshift([data.motifs ? "State" : "Cluster", clusterName(molecule)]);
  const rows = footprintsOf(molecule).map(({ begin, end, sizeClass, isCut, score, posterior }) => [
    [
      svg(
        "svg",
        { width: 16, height: 10 },
        !isCut && box(0, 0, 10, 10, BASE_COLOURS[FIRST_CLASS + sizeClass]),
      ),
      isCut ? "Cut short" : inWords(data.classes[sizeClass].name),
    ],
    ...[first + begin, first + end - 1, end - begin, score, posterior].map((value) =>
      number(value),
    ),
  ]);
  return html(
    "div",
    { class: "facts" },
    html(
      "dl",
      {},
      facts.map(([name, value]) =>
        html("div", { class: "fact" }, html("dt", {}, name), html("dd", {}, value)),
      ),
    ),
    rows.length > 0 && table(["Footprint", "From", "To", "Bases", "Score", "Posterior"], rows),
  );
}
