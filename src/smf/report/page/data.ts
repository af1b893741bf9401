// What report.cpp puts into the page. A position is a number on the axis, which counts from 1. An
// offset counts from 0 at a locus's first position.

import type { Packed, Runs } from "./lib/unpack";

export interface Filter {
  filter: string;
  label: string;
  rule: string;
  /** The reads that pass it and all before it. */
  left: number;
}

export interface Histogram {
  column: string;
  label: string;
  bins: { begin: number; step: number; used: number[]; others: number[]; beyond: number } | null;
  /** Of the reads used. */
  median: number | null;
  cutoffs: [low: number | null, high: number | null];
}

export interface Sample {
  name: string;
  reads: number;
  used: number;
  medians: Record<string, number | null>;
  /** By the first filter that they fail, greatest first. */
  losses: { label: string; reads: number }[];
}

export interface SizeClass {
  name: string;
  isFootprint: boolean;
  /** Null if the file does not record them. Without `below` there is no upper bound. */
  lengths: { least: number; below: number | null } | null;
}

export interface Peak {
  layer: string;
  begin: number;
  end: number;
  summit: number;
  score: number | null;
  /** Empty for a peak of all samples. */
  sample: string;
}

export type UmapPoint = [x: number, y: number, cluster: string, sample: number];

export interface Strand {
  name: string;
  side: string;
  /** For each kind of call, 1 at the offsets that are sites. */
  sites: Runs[];
  /** The bases sequenced in each of the locus's bins. */
  coverage: { all: Runs; used: Runs };
  peaks: Peak[];
  umap?: { reads: number; points: UmapPoint[] };
}

export interface Locus {
  name: string;
  /** From the BED file, or empty. */
  title: string;
  contig: string;
  first: number;
  length: number;
  /** The bases in a bin of its profiles and coverage. */
  step: number;
  sequence: Packed;
  strands: Strand[];
}

/** Positions in `Report.loci`, and in that locus's strands. */
export interface Placed {
  sample: string;
  locus: number;
  strand: number;
}

/** One kind of binary value: calls at sites, or states at bases. */
export interface Layer {
  /** For each bin, over all reads. */
  ones: Runs;
  known: Runs;
  /** The molecules' values, one molecule after the other: 0 for none, 1 for no, 2 for yes. */
  values: Runs;
}

/** What `Panel.molecules` holds as JSON for each molecule. */
export interface MoleculeRecord {
  name: string;
  cluster: string;
  span: [begin: number, end: number];
  gap: [begin: number, end: number];
  /** In the order of `Report.facts`. */
  facts: (string | number | null)[];
}

/** The used reads of one sample, haplotype and reference strand. */
export interface Panel extends Placed {
  haplotype: string;
  reads: number;
  byPosition: boolean;
  molecules: Packed;
  calls: Layer[];
  states: Layer | null;
  features: Packed;
  /** For each base, 1 + twenty times the posterior, or 0. Null unless the file has them. */
  posteriors: Runs | null;
  sizes: { group: string; step: number; counts: number[]; longer: number }[];
}

export interface SitePairs {
  method: string;
  sites: number;
  /** Offsets. */
  begin: number;
  end: number;
  step: number;
  /** For each pair of bins, 0 for no value, or 1 to `Report.pairLevels` between `low` and `high`. */
  levels: Packed;
  low: number;
  high: number;
}

export interface Model {
  sites: string;
  site_types: string;
  transitions: string;
  fitted_to: string;
  pooled: boolean;
  reads: number;
  parameters: Record<string, number | null | undefined>;
  log_likelihoods: number[];
  /** A position in `Report.learned`. */
  learned?: number;
}

export interface Learned {
  step: number;
  spread: number;
  lengths: { chances: number[]; longer: number }[];
  contexts: [bases: string, accessible: number, covered: number][];
}

/** What the stages worked out for one sample and reference strand. */
export interface Cohort extends Placed {
  autocorrelation: { sites: string; step: number; end: number; values: (number | null)[] }[];
  repeats: Record<string, number | null | undefined>;
  pairs: SitePairs[];
  models: Model[];
}

export interface Motif {
  name: string;
  place: string;
  /** Bound, open, in a nucleosome and unknown. */
  states: number[];
  occupancy: [share: number | null, low: number | null, high: number | null];
}

export interface Step {
  step: string;
  time: string;
  tool: string;
  command: string[];
  settings: [name: string, value: string][];
}

export interface Report {
  title: string;
  file: string;
  stage: string;
  version: string;
  modality: string;
  filtered: boolean;
  /** The stretch that was asked for, or empty. */
  region: string;
  /** Pairs of a sample and a locus that are not drawn. */
  omitted: number;
  funnel: Filter[];
  histograms: Histogram[];
  samples: Sample[];
  /** The kinds of call. */
  calls: string[];
  hasStates: boolean;
  classes: SizeClass[];
  facts: string[];
  loci: Locus[];
  panels: Panel[];
  cohorts: Cohort[];
  pairLevels: number;
  learned: Learned[];
  /** Of the sites stage, whose one locus has offsets from the motifs for positions. */
  motifs: { count: number; listed: Motif[] } | null;
  history: Step[];
}

export const data: Report = JSON.parse(document.getElementById("data")?.textContent ?? "");
