// The results of the spatial stage.

import type { State } from "../address";
import { type Cohort, data, type SitePairs, type Strand, type UmapPoint } from "../data";
import { strandOf } from "../explorer/molecules";
import { strandsName } from "../explorer/series";
import { asPixels, clusterColour, DISTINCT, diverging, GREY, rising, WHITE } from "../lib/colours";
import { type Child, html, svg } from "../lib/dom";
import { figure, type Heading, plot } from "../lib/figure";
import { BESIDE, type Domain, type Frame, roundDomain } from "../lib/frame";
import { distinct } from "../lib/lists";
import {
  clipped,
  colourBar,
  DASHED,
  dots,
  type Key,
  label,
  legend,
  picture,
  stroke,
  upright,
} from "../lib/marks";
import { counted, inOrder, number, textWidth } from "../lib/text";
import { unpackNumbers } from "../lib/unpack";

/** They must be of one locus. */
export function cohortsName(cohorts: Cohort[]): string {
  const samples = distinct(cohorts.map(({ sample }) => sample)).join(", ");
  const strands = strandsName(distinct(cohorts.map(strandOf)));
  return `${samples} · ${strands} · ${data.loci[cohorts[0].locus].name}`;
}

export function autocorrelationFigure(
  cohorts: Cohort[],
  sites: string,
  width: number,
): HTMLElement {
  const heading = {
    kind: "autocorrelation",
    title: `Autocorrelation of ${sites} calls`,
    about: cohortsName(cohorts),
  };
  const curves = cohorts.flatMap((cohort, i) =>
    cohort.autocorrelation
      .filter((curve) => curve.sites === sites && curve.values.some((value) => value !== null))
      .map(({ step, end, values }) => ({
        name: `${cohort.sample}, ${strandOf(cohort).side}`,
        colour: DISTINCT[i],
        repeat: cohort.repeats[sites],
        step,
        end,
        points: values.map((value, bin) => ({ at: 0.5 + (bin + 0.5) * step, value: value ?? NaN })),
      })),
  );
  if (!curves.length) return figure(heading, html("p", {}, "No read has calls that vary."));
  const end = Math.max(...curves.map((curve) => curve.end));
  const content = plot({
    width,
    height: 220,
    across: [0, end],
    up: roundDomain(curves.flatMap(({ points }) => points.map(({ value }) => value))),
    marks: (frame) => [
      stroke(`M0 ${frame.y(0)}H${frame.width}`, GREY),
      curves.map(({ points, colour, repeat }) => [
        frame.curve(points, colour),
        !!repeat && repeat < end && stroke(`M${frame.x(repeat)} 0V${frame.height}`, colour, DASHED),
      ]),
      frame.xAxis("Lag (bases)", true),
      frame.yAxis("Autocorrelation"),
    ],
    key: legend(
      curves.map(({ colour, name, repeat }) => [
        colour,
        `${name}: ${repeat ? number(repeat, 0) : "no repeat"}`,
      ]),
      width,
    ),
  });
  return figure(
    heading,
    content,
    "The numbers are the reads’ median repeat lengths.",
    curves[0].step > 1 && `Lags are pooled in bins of ${curves[0].step}.`,
  );
}

const METHODS = new Map([
  ["pearson", ["Pearson correlation", "r"]],
  ["binary_covariance", ["binary covariance", "Both modified"]],
  ["chi_squared", ["chi-squared", "χ²"]],
  ["relative_risk", ["relative risk", "log₂"]],
]);

export async function pairsFigure(
  cohort: Cohort,
  pairs: SitePairs,
  width: number,
): Promise<HTMLElement> {
  const { method, sites, begin, end, step, low, high } = pairs;
  const [name, unit] = METHODS.get(method) ?? [method, ""];
  const { first, contig } = data.loci[cohort.locus];
  const colours = (low < 0 ? diverging : rising)(data.pairLevels);
  const palette = asPixels([GREY, ...colours]);
  const pixels = Uint32Array.from(await unpackNumbers(pairs.levels), (level) => palette[level]);
  const bins = Math.ceil((end - begin) / step);
  const [from, to] = [first + begin - 0.5, first + end - 0.5];
  const beside = Math.max(BESIDE + 1, Math.ceil(textWidth(number(first + end))) + 26);
  const side = width - beside - 14;
  // The last bin may reach past the frame.
  const full = (side * bins * step) / (end - begin);
  const content = plot({
    width,
    beside,
    height: side,
    across: [from, to],
    up: [to, from],
    marks: (frame) => [
      clipped(side, side, picture(pixels, bins, full, full)),
      frame.outline(),
      frame.xAxis(`Position on ${contig}`, true),
      frame.yAxis("Position", true, beside),
    ],
    key: colourBar(unit, colours, number(low, 6), number(high, 6)),
  });
  return figure(
    { kind: "pairs", title: `Site by site: ${name}`, about: cohortsName([cohort]) },
    content,
    `${counted(sites, "site")}, averaged in bins of ${counted(step, "base")}. Grey is no value.`,
    "The scale ends at the 99th percentile of all samples.",
  );
}

type Umap = NonNullable<Strand["umap"]>;

interface Colouring {
  colour(point: UmapPoint): string;
  keys: Key[];
  annotate?(frame: Frame): Child;
}

function umapFigure(
  heading: Heading,
  { points, reads }: Umap,
  colouring: Colouring,
  width: number,
): HTMLElement {
  // Both axes have one scale, so that distances compare.
  const ranges = [points.map(([x]) => x), points.map(([, y]) => y)].map((values) => [
    Math.min(...values),
    Math.max(...values),
  ]);
  const half = 0.55 * Math.max(...ranges.map(([low, high]) => high - low)) || 1;
  const [across, up] = ranges.map(
    ([low, high]): Domain => [(low + high) / 2 - half, (low + high) / 2 + half],
  );
  const size = Math.max(2.6, Math.min(7, 120 / Math.sqrt(points.length)));
  const greyFirst = distinct([GREY, ...points.map(colouring.colour)]);
  const layer = (frame: Frame, colour: string): SVGElement =>
    dots(
      points
        .filter((point) => colouring.colour(point) === colour)
        .map(([x, y]) => [frame.x(x), frame.y(y)]),
      colour,
      size,
    );
  const content = plot({
    width,
    height: width - BESIDE - 14,
    across,
    up,
    marks: (frame) => [
      svg(
        "g",
        { "stroke-opacity": 0.75 },
        greyFirst.map((colour) => layer(frame, colour)),
      ),
      colouring.annotate?.(frame),
      frame.outline(),
      label(frame.width / 2, frame.height + 17, "UMAP 1", "middle"),
      upright(-9, frame.height / 2, "UMAP 2"),
    ],
    key: legend(colouring.keys, width),
  });
  const count = points.length < reads ? `An even sample of ${number(points.length)} of the` : "All";
  return figure(heading, content, `${count} ${counted(reads, "read")}.`);
}

function byCluster({ points }: Umap): Colouring | null {
  const names = distinct(points.map(([, , cluster]) => cluster))
    .filter(Boolean)
    .sort(inOrder);
  const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];
  const halo = { "font-weight": "bold", stroke: WHITE, "stroke-width": 3, "paint-order": "stroke" };
  // Colours repeat among many clusters, so each is named in place.
  const annotate = (frame: Frame): Child =>
    names.map((name) => {
      const own = points.filter(([, , cluster]) => cluster === name);
      return label(
        frame.x(median(own.map(([x]) => x))),
        frame.y(median(own.map(([, y]) => y))) + 4,
        name,
        "middle",
        halo,
      );
    });
  return names.length
    ? { colour: ([, , cluster]) => clusterColour(cluster), keys: [], annotate }
    : null;
}

function bySample({ samples }: State): Colouring {
  const names = distinct(samples.map(({ sample }) => sample)).slice(0, DISTINCT.length);
  const keys = names.map((name, i): Key => [DISTINCT[i], name]);
  if (names.length < data.samples.length) keys.push([GREY, "Other samples"]);
  return {
    colour: ([, , , sample]) => DISTINCT[names.indexOf(data.samples[sample].name)] ?? GREY,
    keys,
  };
}

export function umapFigures(state: State, strand: Strand, width: number): Child {
  const { umap } = strand;
  if (!umap) return null;
  const heading = (by: string): Heading => ({
    kind: "umap",
    title: `UMAP by ${by}`,
    about: `All samples · ${strandsName([strand])} · ${state.locus.name}`,
  });
  const clusters = byCluster(umap);
  return [
    clusters && umapFigure(heading("Leiden cluster"), umap, clusters, width),
    data.samples.length > 1 && umapFigure(heading("sample"), umap, bySample(state), width),
  ];
}
