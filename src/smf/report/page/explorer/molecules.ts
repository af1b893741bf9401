// A panel's molecules and profiles, unpacked when they are first shown.

import {
  data,
  type Layer,
  type Locus,
  type MoleculeRecord,
  type Panel,
  type Strand,
} from "../data";
import { remembered } from "../lib/lists";
import { unpackNumbers, unpackRuns, unpackText, unpackTotals } from "../lib/unpack";

/** The values of a call. */
export const [NONE, UNMODIFIED, MODIFIED] = [0, 1, 2];
/** Those of a base. From `FIRST_CLASS` on, they stand for footprints of `Report.classes`. */
export const [PROTECTED, ACCESSIBLE, FIRST_CLASS] = [1, 2, 3];

export interface Sites {
  offsets: number[];
  /** For each offset, and for the end, how many sites come before it. */
  before: Float64Array;
}

export interface Feature {
  begin: number;
  end: number;
  sizeClass: number;
  /** Whether a read's end or gap cuts it short, so that its length and class are unknown. */
  isCut: boolean;
  score: number;
  posterior: number;
}

export interface Molecule extends MoleculeRecord {
  panel: Panel;
  sites: Sites[];
  /** For each kind of call, its values at the sites in its span. */
  calls: Uint8Array[];
  /** For the bases of its span. Each is empty if the file has none. */
  bases: Uint8Array;
  posteriors: Uint8Array;
  features: Feature[];
}

/** Running totals over the locus's bins. */
export interface Profile {
  ones: Float64Array;
  known: Float64Array;
  /** Null if every base is a site. */
  sites: Sites | null;
}

export interface Unpacked {
  panel: Panel;
  molecules: Molecule[];
  calls: Profile[];
  states: Profile | null;
}

export function strandOf({ locus, strand }: { locus: number; strand: number }): Strand {
  return data.loci[locus].strands[strand];
}

export const sitesOf = remembered((strand: Strand) =>
  Promise.all(
    strand.sites.map(async (runs): Promise<Sites> => {
      const before = await unpackTotals(runs);
      const offsets = [];
      for (let i = 0; i + 1 < before.length; i++) if (before[i + 1] > before[i]) offsets.push(i);
      return { offsets, before };
    }),
  ),
);

export const sequenceOf = remembered((locus: Locus) => unpackText(locus.sequence));

export const coverageOf = remembered(async ({ coverage }: Strand) => ({
  all: await unpackTotals(coverage.all),
  used: await unpackTotals(coverage.used),
}));

async function profileOf(layer: Layer, sites: Sites | null): Promise<Profile> {
  const [ones, known] = await Promise.all([layer.ones, layer.known].map(unpackTotals));
  return { ones, known, sites };
}

/** Hands out the parts of a list in turn. */
function dealer(values: Uint8Array): (count: number) => Uint8Array {
  let taken = 0;
  return (count) => {
    taken += count;
    return values.subarray(taken - count, taken);
  };
}

/** Each molecule has its number of features, and then five numbers for each. */
function readFeatures(numbers: Iterator<number, undefined>): Feature[] {
  const next = (): number => numbers.next().value ?? 0;
  const known = (unit: number): number => ((next() || NaN) - 1) / 2 / unit;
  let end = 0;
  return Array.from({ length: next() }, () => {
    const begin = end + next();
    end = begin + next();
    const kind = next();
    return {
      begin,
      end,
      sizeClass: kind >> 1,
      isCut: kind % 2 === 1,
      score: known(10),
      posterior: known(100),
    };
  });
}

function markFootprints({ bases, features, span: [first] }: Molecule): void {
  for (const { begin, end, sizeClass, isCut } of features) {
    if (isCut || !data.classes[sizeClass].isFootprint) continue;
    bases.fill(FIRST_CLASS + sizeClass, Math.max(begin - first, 0), Math.max(end - first, 0));
  }
}

export const unpacked = remembered(async (panel: Panel): Promise<Unpacked> => {
  const sites = await sitesOf(strandOf(panel));
  const planes = [
    panel.states?.values,
    panel.posteriors,
    ...panel.calls.map(({ values }) => values),
  ];
  const [text, numbers, [bases, posteriors, ...calls], states, ...profiles] = await Promise.all([
    unpackText(panel.molecules),
    unpackNumbers(panel.features),
    Promise.all(
      planes.map(async (runs) =>
        dealer(runs ? await unpackRuns(runs, Uint8Array) : new Uint8Array()),
      ),
    ),
    panel.states && profileOf(panel.states, null),
    ...panel.calls.map((layer, i) => profileOf(layer, sites[i])),
  ]);
  const features = numbers.values();
  const molecules = (JSON.parse(text) as MoleculeRecord[]).map((record) => {
    const [begin, end] = record.span;
    return {
      ...record,
      panel,
      sites,
      calls: sites.map(({ before }, i) => calls[i](before[end] - before[begin])),
      bases: bases(end - begin),
      posteriors: posteriors(end - begin),
      features: readFeatures(features),
    };
  });
  molecules.forEach(markFootprints);
  return { panel, molecules, calls: profiles, states };
});

export function baseAt({ bases, span }: Molecule, offset: number): number {
  return bases[offset - span[0]] ?? NONE;
}

export function featureAt({ features }: Molecule, offset: number): Feature | undefined {
  return features.find(({ begin, end }) => begin <= offset && offset < end);
}

/** The offset and value of each call of one kind between two offsets. */
export function callsIn(
  molecule: Molecule,
  kind: number,
  begin: number,
  end: number,
): [number, number][] {
  const { offsets, before } = molecule.sites[kind];
  const [first, last] = molecule.span;
  const found: [number, number][] = [];
  for (let site = before[Math.max(begin, first)]; site < before[Math.min(end, last)]; site++) {
    const call = molecule.calls[kind][site - before[first]];
    if (call !== NONE) found.push([offsets[site], call]);
  }
  return found;
}
