// The tracks that say what lies where: the axis, bases and sites, the BED's names, and peaks.

import { data } from "../data";
import { BLUE, INK, SOFT } from "../lib/colours";
import { svg } from "../lib/dom";
import { BELOW } from "../lib/frame";
import { distinct } from "../lib/lists";
import { box, clipped, label, stroke } from "../lib/marks";
import { inWords, number } from "../lib/text";
import type { View } from "../regions";
import type { Scene, Track } from "./scene";
import { strandsOf } from "./series";

export function axisTrack(scene: Scene): Track {
  const title = data.motifs
    ? "Offset from the motif’s middle (bases)"
    : `Position on ${scene.state.locus.contig}`;
  return { marks: scene.frame(0, [0, 1]).xAxis(title, true, scene.right), height: BELOW + 2 };
}

/** From close by, a tick for each site of these kinds, and then the letters of the top strand. */
export function sequenceTrack(scene: Scene, kinds: number[]): Track[] {
  if (!scene.isClose || data.motifs) return [];
  const { sequence, sites } = scene.contents;
  const { begin, end } = scene.visible;
  const isSite = (at: number): boolean =>
    sites.some((own) => kinds.some((kind) => own[kind].before[at + 1] > own[kind].before[at]));
  const offsets = Array.from({ length: end - begin }, (_, i) => begin + i);
  const letter = (at: number): SVGElement =>
    label(
      scene.x(at + 0.5),
      13,
      sequence[at],
      "middle",
      isSite(at) ? { class: "site", "font-weight": "bold" } : { fill: "#8b939c" },
    );
  const ticks = offsets.filter(isSite).map((at) => `M${scene.x(at + 0.5).toFixed(1)} 4v10`);
  const marks =
    scene.pixelsPerBase >= 9
      ? offsets.map(letter)
      : stroke(ticks.join(""), INK, { "stroke-width": 1.5 });
  return [
    {
      marks: [
        label(-8, 13, "Sites", "end"),
        clipped(scene.width, 18, svg("g", { class: "sequence" }, marks)),
      ],
      height: 18,
      probe: (offset) => ({ lines: [`${sequence[offset]}${isSite(offset) ? ", a site" : ""}`] }),
    },
  ];
}

interface Mark extends View {
  tip: string;
}

/** One line of boxes. Its name stays in view as they move. */
function lane(scene: Scene, kind: string, name: string, colour: string, marks: Mark[]): Track {
  const height = 19;
  const boxes = marks.map(({ begin, end }) => {
    const [from, to] = [Math.max(scene.x(begin), -1), Math.min(scene.x(end), scene.width + 1)];
    return to > from && box(from, 13, Math.max(to - from, 1.5), 5, colour);
  });
  return {
    marks: clipped(
      scene.width,
      height,
      stroke(`M0 15.5h${scene.width}`, "#e3e6ea"),
      svg("g", { class: kind, "fill-opacity": 0.6 }, boxes),
      label(0, 10, name, "start", { "font-size": 11, fill: kind === "peaks" ? SOFT : INK }),
    ),
    height,
    probe: (offset) => ({
      lines: marks
        .filter(({ begin, end }) => begin <= offset && offset < end)
        .map(({ tip }) => tip),
    }),
  };
}

/** The named lines of the BED file that overlap the locus. */
export function nameTracks(scene: Scene): Track[] {
  const { locus } = scene.state;
  const marks = data.loci
    .filter(({ contig, title }) => title && contig === locus.contig)
    .map(({ title, first, length }) => ({
      tip: title,
      begin: first - locus.first,
      end: first - locus.first + length,
    }))
    .filter(({ begin, end }) => end > 0 && begin < locus.length);
  const mostLanes = 4;
  return marks.slice(0, mostLanes).map((mark) => lane(scene, "names", mark.tip, INK, [mark]));
}

export function peakTracks(scene: Scene): Track[] {
  const peaks = strandsOf(scene.state).flatMap(({ side, peaks: own }) =>
    own.map((peak) => {
      const where = `${side} strand${peak.sample && `, only in ${peak.sample}`}`;
      return {
        ...peak,
        tip: `Peak at ${scene.place(peak.summit)}, score ${number(peak.score, 1)} (${where})`,
      };
    }),
  );
  return distinct(peaks.map(({ layer }) => layer)).map((layer) =>
    lane(
      scene,
      "peaks",
      `Peaks: ${inWords(layer).toLowerCase()}`,
      BLUE,
      peaks.filter((peak) => peak.layer === layer),
    ),
  );
}
