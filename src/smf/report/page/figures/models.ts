// The results of the hmm stage that do not lie along the locus.

import { data, type Learned, type Model } from "../data";
import type { Series } from "../explorer/series";
import { BLUE, DISTINCT } from "../lib/colours";
import { type Child, html, svg, table } from "../lib/dom";
import { figure, plot } from "../lib/figure";
import { roundDomain } from "../lib/frame";
import { distinct, sum } from "../lib/lists";
import { dots, type Key, label, legend, upright } from "../lib/marks";
import { counted, number, percent } from "../lib/text";

const HEIGHT = 220;
const STATES: Key[] = [
  [DISTINCT[1], "Accessible"],
  [BLUE, "Protected"],
];

/** `group` is a position in a panel's sizes. */
export function sizesFigure(series: Series[], group: number, about: string, width: number): Child {
  const curves = series.flatMap(({ name, colour, parts }) => {
    const sizes = parts.flatMap(({ panel }) => panel.sizes[group] ?? []);
    const longer = sum(sizes.map((one) => one.longer));
    const total = longer + sum(sizes.flatMap(({ counts }) => counts));
    if (total === 0) return [];
    const { step, counts, group: kind } = sizes[0];
    const points = counts.map((_, i) => ({
      at: (i + 0.5) * step,
      value: (100 * sum(sizes.map((one) => one.counts[i]))) / total,
    }));
    const key: Key = [
      colour,
      `${name}: ${counted(total, "feature")}, ${percent(longer / total)} beyond the axis`,
    ];
    return [{ kind, step, points, key }];
  });
  if (!curves.length) return null;
  const [{ kind, step, points }] = curves;
  const content = plot({
    width,
    height: HEIGHT,
    across: [0, step * points.length],
    up: roundDomain(curves.flatMap((curve) => curve.points.map(({ value }) => value))),
    marks: (frame) => [
      curves.map((curve) => frame.curve(curve.points, curve.key[0])),
      frame.xAxis("Length (bases)"),
      frame.yAxis("Share of features (%)"),
    ],
    key: legend(
      curves.map(({ key }) => key),
      width,
    ),
  });
  const title = kind === "footprint" ? "Footprint sizes" : "Accessible patch sizes";
  return figure(
    { kind: "sizes", title, about },
    content,
    `Features that are unmerged and not cut by a read’s end or gap, in bins of ${step} bases.`,
  );
}

/** A model after the first is that of the cell's own CpG methylation. */
function parametersFigure(model: Model, isFirst: boolean, about: string): HTMLElement {
  const heading = { kind: "model", title: `Fitted model: ${model.sites}`, about };
  if (model.fitted_to === "nothing") {
    const reason = isFirst
      ? "There is none, as the calls show only one state, like those of naked DNA or a sample without enzyme."
      : "There is none, as methylation is even along the reads.";
    return figure(heading, html("p", { class: "empty" }, reason));
  }
  const both = (key: (state: string) => string): number[] =>
    ["accessible", "protected"].map((state) => model.parameters[key(state)] ?? NaN);
  const unit = model.transitions === "site" ? "site" : "base";
  const leaving = both((state) => `leave_${state}`);
  const rows = [
    ...model.site_types
      .split(",")
      .map((type, i) => [
        `${type} modified`,
        ...both((state) => `emission_${state}${i ? `_${type}` : ""}`).map((value) => number(value)),
      ]),
    [`Leaves, each ${unit}`, ...leaving.map((chance) => number(chance, 4))],
    [`Mean run in ${unit}s`, ...leaving.map((chance) => number(1 / chance, 0))],
  ];
  return figure(
    heading,
    table(["", ...(isFirst ? ["Accessible", "Protected"] : ["Methylated", "Unmethylated"])], rows),
    `Fitted to ${counted(model.reads, "read")}${model.fitted_to === "stored" ? " of another file" : ""}.`,
    model.pooled && "It is a pooled model, not this sample’s own.",
  );
}

function lengthsFigure({ step, lengths }: Learned, about: string, width: number): HTMLElement {
  const end = step * lengths[0].chances.length;
  const ofAllModels = data.learned.flatMap((model) =>
    model.lengths.flatMap(({ chances }) => chances),
  );
  const perBase = (chance: number): number => (100 * chance) / step;
  const content = plot({
    width,
    height: HEIGHT,
    across: [0, end],
    up: roundDomain(ofAllModels.map(perBase)),
    marks: (frame) => [
      lengths.map(({ chances }, state) =>
        frame.curve(
          chances.map((chance, i) => ({ at: (i + 1) * step, value: perBase(chance) })),
          STATES[state][0],
        ),
      ),
      frame.xAxis("Length (bases)"),
      frame.yAxis("Runs of each length (%)"),
    ],
    key: legend(STATES, width),
  });
  const [open, covered] = lengths.map(({ longer }) => percent(longer));
  return figure(
    { kind: "learned-lengths", title: "Learned lengths", about },
    content,
    `${open} of accessible runs and ${covered} of protected ones are longer than ${end} bases.`,
  );
}

function contextsFigure({ contexts, spread }: Learned, about: string, width: number): HTMLElement {
  const middle = (bases: string): string => bases.slice(1, 4);
  const columns = distinct(contexts.map(([bases]) => middle(bases)));
  // The outer bases spread the dots of one column sideways.
  const across = (bases: string): number =>
    columns.indexOf(middle(bases)) +
    0.2 +
    ("ACGT".indexOf(bases[0]) * 4 + "ACGT".indexOf(bases[4])) / 25;
  const content = plot({
    width,
    height: HEIGHT,
    across: [0, columns.length],
    up: [0, 1],
    marks: (frame) => [
      contexts.map(([bases, ...rates]) =>
        rates.map((rate, state) =>
          svg(
            "circle",
            {
              cx: frame.x(across(bases)),
              cy: frame.y(rate),
              r: 1.8,
              fill: STATES[state][0],
              "fill-opacity": 0.7,
            },
            svg("title", {}, `${bases}: ${percent(rate)}`),
          ),
        ),
      ),
      frame.outline(),
      columns.map((name, i) => upright(frame.x(i + 0.5) + 4, frame.height + 17, name)),
      label(frame.width / 2, frame.height + 42, "The site and its neighbours", "middle"),
      frame.yAxis("Chance of a modified call"),
    ],
    key: legend(STATES, width),
  });
  return figure(
    { kind: "contexts", title: "Learned effects of sequence", about },
    content,
    "Each dot is five bases, read on the modified strand.",
    `The enzyme’s activity on a read is typically within a factor of ${number(Math.exp(spread), 2)} of the usual.`,
  );
}

function convergenceFigure(
  { sites, log_likelihoods: values }: Model,
  about: string,
  width: number,
): HTMLElement {
  // Thousands of reads give totals too long for an axis.
  const last = values[values.length - 1];
  const points = values.map((value, i) => ({ at: i + 1, value: value - last }));
  const content = plot({
    width,
    height: HEIGHT,
    across: [0.5, values.length + 0.5],
    up: roundDomain(points.map(({ value }) => value)),
    marks: (frame) => [
      frame.curve(points, BLUE),
      dots(
        points.map(({ at, value }) => [frame.x(at), frame.y(value)]),
        BLUE,
        4.5,
      ),
      frame.xAxis("Iteration", true),
      frame.yAxis("Log-likelihood, less the last"),
    ],
  });
  return figure(
    { kind: "convergence", title: `Convergence: ${sites}`, about },
    content,
    `The last is ${number(last, 1)}.`,
  );
}

export function modelFigures(models: Model[], about: string, width: number): Child {
  return models.map((model, i) => {
    const learned = data.learned[model.learned ?? -1];
    return [
      parametersFigure(model, i === 0, about),
      learned && [lengthsFigure(learned, about, width), contextsFigure(learned, about, width)],
      model.log_likelihoods.length > 0 && convergenceFigure(model, about, width),
    ];
  });
}
