// Shares along a locus, with their uncertainty.

import { sum } from "../lib/lists";
import type { View } from "../regions";
import type { Profile } from "./molecules";
import type { Scene } from "./scene";

export interface Share {
  value: number;
  low: number;
  high: number;
}

/** Bins of a few pixels, at fixed places so that they do not shimmer as the view moves. */
export function binsInView(scene: Scene, margin = 0): View[] {
  const { step, length } = scene.state.locus;
  const width = step * Math.max(1, Math.round(2.5 / scene.pixelsPerBase / step));
  const bins = [];
  const first = Math.max(Math.floor((scene.view.begin - margin) / width) - 1, 0) * width;
  for (
    let begin = first;
    begin < Math.min(scene.view.end + margin + width, length);
    begin += width
  ) {
    bins.push({ begin, end: Math.min(begin + width, length) });
  }
  return bins;
}

export function totalIn(totals: Float64Array, { begin, end }: View, step: number): number {
  return totals[Math.ceil(end / step)] - totals[begin / step];
}

export function sitesIn({ sites }: Profile, { begin, end }: View): number {
  return sites ? sites.before[end] - sites.before[begin] : end - begin;
}

/** Wilson's 95% interval. */
function withInterval(value: number, molecules: number): Share {
  const spread = 1.96 ** 2 / molecules;
  const half = Math.sqrt(spread * value * (1 - value) + spread ** 2 / 4);
  const [low, high] = [-half, half].map((side) => (value + spread / 2 + side) / (1 + spread));
  return { value, low, high };
}

/** The bases of one molecule go together, so the interval is that of the molecules, not the calls. */
export function shareIn(profiles: Profile[], bin: View, step: number): Share {
  const known = profiles.map((profile) => totalIn(profile.known, bin, step));
  const ones = sum(profiles.map((profile) => totalIn(profile.ones, bin, step)));
  const molecules = sum(profiles.map((profile, i) => known[i] && known[i] / sitesIn(profile, bin)));
  return withInterval(ones / sum(known), molecules);
}

/** With Newcombe's interval. */
export function difference(share: Share, from: Share): Share {
  const value = share.value - from.value;
  return {
    value,
    low: value - Math.hypot(share.value - share.low, from.high - from.value),
    high: value + Math.hypot(share.high - share.value, from.value - from.low),
  };
}
