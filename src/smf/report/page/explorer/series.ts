// The sets of molecules that are compared, and the rows of their heatmaps.

import type { State } from "../address";
import { type Choice, wholeSamples } from "../choices";
import { data, type Panel, type Strand } from "../data";
import { DISTINCT } from "../lib/colours";
import { sum, thinned } from "../lib/lists";
import { counted, inOrder } from "../lib/text";
import type { View } from "../regions";
import {
  ACCESSIBLE,
  baseAt,
  callsIn,
  MODIFIED,
  type Molecule,
  NONE,
  PROTECTED,
  strandOf,
  type Unpacked,
  unpacked,
} from "./molecules";

export interface Series {
  name: string;
  colour: string;
  samples: Choice[];
  parts: Unpacked[];
  reads: number;
  /** From top to bottom. */
  rows: Molecule[];
}

/** Without states, rows are sorted by their calls within so many bases. */
export const SORT_REACH = 25;

export function strandsOf({ locus, strand }: State): Strand[] {
  return locus.strands.filter(({ side }) => ["pooled", "apart", side].includes(strand));
}

/** Whether the series would outnumber the colours. */
export function mustPool(state: State): boolean {
  return (
    state.samples.length * (state.strand === "apart" ? state.locus.strands.length : 1) >
    DISTINCT.length
  );
}

export function strandsName(strands: Strand[]): string {
  const sides = strands.map(({ side }) => side);
  if (sides.length > 1) return `${sides.join(" and ")} strands`;
  return sides[0] === "both" ? "both strands" : `${sides[0]} strand`;
}

function samplesName(samples: Choice[]): string {
  if (samples.length > 1 && wholeSamples.every((one) => samples.includes(one)))
    return "all samples";
  if (samples.length > DISTINCT.length)
    return `${counted(samples.length, "sample")} from ${samples[0].name} on`;
  return samples.map(({ name }) => name).join(" + ");
}

function poolsOf(state: State): Choice[][] {
  return state.pool || mustPool(state) ? [state.samples] : state.samples.map((one) => [one]);
}

export function selectionName(state: State): string {
  return `${poolsOf(state).map(samplesName).join(", ")} · ${strandsName(strandsOf(state))}`;
}

function panelsOf(samples: Choice[], strands: Strand[]): Panel[] {
  return data.panels.filter(
    (panel) =>
      strands.includes(strandOf(panel)) &&
      samples.some(
        ({ sample, haplotype }) =>
          sample === panel.sample && [null, panel.haplotype].includes(haplotype),
      ),
  );
}

/** Each panel gives rows in proportion to its reads, however many of those the page holds. */
function rowsInView(parts: Unpacked[], { begin, end }: View, most: number): Molecule[] {
  const shares = parts.map(({ panel, molecules }) => {
    const inView = molecules.filter(({ span }) => span[0] < end && span[1] > begin);
    const held = molecules.length / panel.reads;
    return { inView, held, reads: inView.length / held };
  });
  const rate = Math.min(
    most / sum(shares.map(({ reads }) => reads)),
    ...shares.map(({ held }) => held),
  );
  let due = 0;
  return shares.flatMap(({ inView, reads }) => {
    due += rate * reads;
    return thinned(inView, Math.round(due) - Math.round(due - rate * reads));
  });
}

/** Accessible first, then protected by ever longer runs, and last those without a state. */
function rankByState(molecule: Molecule, offset: number): number {
  const state = baseAt(molecule, offset);
  if (state === NONE) return Number.MAX_VALUE;
  const isOpen = (at: number): boolean => baseAt(molecule, at) === ACCESSIBLE;
  const continues = (at: number): boolean =>
    baseAt(molecule, at) >= PROTECTED && isOpen(at) === isOpen(offset);
  let [begin, end] = [offset, offset];
  while (continues(begin - 1)) begin--;
  while (continues(end)) end++;
  return isOpen(offset) ? begin - end : end - begin;
}

function rankByCalls(molecule: Molecule, offset: number): number {
  const calls = callsIn(molecule, 0, offset - SORT_REACH, offset + SORT_REACH + 1);
  return calls.length ? -calls.filter(([, call]) => call === MODIFIED).length / calls.length : 1;
}

/** Whether most of the chosen reads overlap too little to be compared. */
export function goByPosition(state: State): boolean {
  const panels = panelsOf(state.samples, strandsOf(state));
  return sum(panels.map(({ reads, byPosition }) => (byPosition ? reads : -reads))) > 0;
}

function sorted(rows: Molecule[], state: State): Molecule[] {
  const offset = state.sort;
  if (offset !== null) {
    const rank = data.hasStates ? rankByState : rankByCalls;
    return rows
      .map((row) => ({ row, rank: rank(row, offset) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ row }) => row);
  }
  if (goByPosition(state)) return rows.sort((a, b) => a.span[0] - b.span[0]);
  // Each strand has clusters of its own. A panel's molecules are in order within each.
  const cluster = ({ cluster }: Molecule): string =>
    data.motifs ? cluster.replace("open", "free") : cluster;
  return rows.sort((a, b) => a.panel.strand - b.panel.strand || inOrder(cluster(a), cluster(b)));
}

export function heightOfHeatmaps(count: number): number {
  return count > 1 ? 240 : 400;
}

export function seriesOf(state: State): Promise<Series[]> {
  const apart = state.strand === "apart";
  const sides = apart ? strandsOf(state).map((one) => [one]) : [strandsOf(state)];
  const sets = poolsOf(state).flatMap((samples) => sides.map((strands) => ({ samples, strands })));
  return Promise.all(
    sets.map(async ({ samples, strands }, i) => {
      const parts = await Promise.all(panelsOf(samples, strands).map(unpacked));
      return {
        name: samplesName(samples) + (apart ? `, ${strandsName(strands)}` : ""),
        colour: DISTINCT[i],
        samples,
        parts,
        reads: sum(parts.map(({ panel }) => panel.reads)),
        rows: sorted(rowsInView(parts, state.view, heightOfHeatmaps(sets.length)), state),
      };
    }),
  );
}
