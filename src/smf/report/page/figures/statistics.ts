// The figures of the chosen samples that do not move with the view.

import type { State } from "../address";
import { type Cohort, data } from "../data";
import { strandOf } from "../explorer/molecules";
import { type Series, selectionName, strandsOf } from "../explorer/series";
import { DISTINCT } from "../lib/colours";
import { type Child, html } from "../lib/dom";
import { Grid } from "../lib/figure";
import { distinct } from "../lib/lists";
import { number } from "../lib/text";
import { modelFigures, sizesFigure } from "./models";
import { autocorrelationFigure, cohortsName, pairsFigure, umapFigures } from "./spatial";

/** The strands of a sample often share their models, which are then drawn once. */
function modelsOf(cohorts: Cohort[], width: number): Child {
  const keys = cohorts.map(({ sample, models }) => JSON.stringify([sample, models]));
  return distinct(keys).map((key) => {
    const alike = cohorts.filter((_, i) => keys[i] === key);
    return modelFigures(alike[0].models, cohortsName(alike), width);
  });
}

export async function statisticFigures(
  state: State,
  series: Series[],
  pageWidth: number,
): Promise<Child> {
  const strands = strandsOf(state);
  const all = distinct(state.samples.map(({ sample }) => sample)).flatMap((name) =>
    strands.flatMap((strand) =>
      data.cohorts.filter((cohort) => cohort.sample === name && strandOf(cohort) === strand),
    ),
  );
  const cohorts = all.slice(0, DISTINCT.length);
  const grid = new Grid(pageWidth, 260);
  const about = `${selectionName(state)} · ${state.locus.name}`;
  const curves = distinct(
    cohorts.flatMap(({ autocorrelation }) => autocorrelation.map(({ sites }) => sites)),
  );
  const pairs = cohorts.flatMap((cohort) =>
    cohort.pairs.map((one) => pairsFigure(cohort, one, grid.width)),
  );
  return [
    all.length > cohorts.length &&
      html(
        "p",
        {},
        `Curves, matrices and models are shown for the first ${cohorts.length} of ${number(all.length)} pairs of a sample and a strand.`,
      ),
    grid.of(
      [0, 1].map((group) => sizesFigure(series, group, about, grid.width)),
      curves.map((sites) => autocorrelationFigure(cohorts, sites, grid.width)),
    ),
    grid.of(strands.map((strand) => umapFigures(state, strand, grid.width))),
    grid.of(await Promise.all(pairs)),
    grid.of(modelsOf(cohorts, grid.width)),
  ];
}
