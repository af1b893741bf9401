// One heatmap of molecules x positions for each series.

import { data } from "../data";
import { clusterColour, INK, MAGENTA, SOFT } from "../lib/colours";
import { type Child, svg } from "../lib/dom";
import { clamp } from "../lib/lists";
import { box, label, legend, moved, paragraph, picture, stroke, upright } from "../lib/marks";
import { counted, number } from "../lib/text";
import { type Molecule, strandOf } from "./molecules";
import type { Painter } from "./painting";
import type { Scene, Track } from "./scene";
import { goByPosition, heightOfHeatmaps, type Series } from "./series";

export function clusterName({ cluster, panel }: Molecule): string {
  return data.motifs || !cluster ? cluster : `${strandOf(panel).side} ${cluster}`;
}

/** Bars beside the rows, each as long as a run of one cluster. */
function clusterBars(scene: Scene, rows: Molecule[], pitch: number): Child {
  const names = rows.map(clusterName);
  const starts = [...names.keys()].filter((row) => row === 0 || names[row] !== names[row - 1]);
  return starts.map((row, i) => {
    const [top, height] = [row * pitch, ((starts[i + 1] ?? rows.length) - row) * pitch];
    const isLabelled = height >= 12 && scene.right > 60;
    return (
      names[row] !== "" && [
        box(scene.width + 4, top, 7, height, clusterColour(rows[row].cluster)),
        isLabelled &&
          label(scene.width + 15, top + height / 2 + 4, names[row], "start", { class: "cluster" }),
      ]
    );
  });
}

/** Why a series has no molecules. */
function reasonForNone({ samples }: Series): string {
  const sample = data.samples.find(
    ({ name }) => samples.length === 1 && name === samples[0].sample,
  );
  if (sample?.used === 0) {
    const losses = sample.losses.map(({ label: filter, reads }) => `${filter} (${number(reads)})`);
    return `Every read of this sample was filtered out: ${losses.join(", ")}.`;
  }
  return `It has no ${data.filtered ? "used " : ""}reads here${data.omitted ? ", or too few to be among those drawn" : ""}.`;
}

export function heatmapTrack(scene: Scene, series: Series, painter: Painter): Track {
  const { rows, reads } = series;
  const count = `${rows.length < reads ? `${number(rows.length)} of ` : ""}${counted(reads, "molecule")}`;
  const head = legend([[series.colour, `${series.name}: ${count}`]], scene.width);
  const top = head.height + 8;
  if (!rows.length) {
    const text = reads ? "None of those on this page reaches the view." : reasonForNone(series);
    const reason = paragraph(text, scene.width, { fill: SOFT, class: "empty" });
    return {
      marks: [moved(0, 6, head.marks), moved(0, top, reason.marks)],
      height: top + reason.height + 6,
    };
  }

  const pixels = new Uint32Array(scene.width * rows.length).fill(0xffffffff);
  for (const [i, molecule] of rows.entries())
    painter.paint(molecule, pixels.subarray(i * scene.width, (i + 1) * scene.width));
  const pitch = clamp(
    Math.floor(heightOfHeatmaps(scene.contents.series.length) / rows.length),
    1,
    12,
  );
  const height = pitch * rows.length;
  const chosen = rows.findIndex(({ name }) => name === scene.state.read);
  const map = svg(
    "g",
    { class: "heatmap" },
    picture(pixels, scene.width, scene.width, height),
    stroke(`M-0.5 -0.5h${scene.width + 1}v${height + 1}H-0.5z`, INK),
    height >= 60 && upright(-14, height / 2, "Molecules"),
    scene.state.sort === null && !goByPosition(scene.state) && clusterBars(scene, rows, pitch),
    chosen >= 0 && [
      stroke(`M0 ${chosen * pitch - 0.5}h${scene.width}m0 ${pitch + 1}H0`, MAGENTA),
      svg("path", { d: `M0 ${(chosen + 0.5) * pitch}l-8 -5v10z`, fill: MAGENTA }),
    ],
  );
  return {
    marks: [moved(0, 6, head.marks), moved(0, top, map)],
    height: top + height,
    probe(offset, y) {
      const molecule = rows[Math.floor((y - top) / pitch)];
      return (
        molecule && {
          lines: [painter.describe(molecule, offset), molecule.name],
          click: { read: molecule.name },
        }
      );
    },
  };
}
