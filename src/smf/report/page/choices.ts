// What can be chosen in the menu of samples.

import { data } from "./data";
import { inOrder } from "./lib/text";

/** A whole sample, or one haplotype of it. */
export interface Choice {
  name: string;
  sample: string;
  haplotype: string | null;
}

function listChoices(): Choice[] {
  const all = new Map<string, Choice>();
  for (const { sample, haplotype } of data.panels) {
    const name = `${sample} HP=${haplotype}`;
    if (haplotype) all.set(name, { name, sample, haplotype });
  }
  for (const { name } of data.samples) all.set(name, { name, sample: name, haplotype: null });
  return [...all.values()].sort((a, b) => inOrder(a.name, b.name));
}

export const choices = listChoices();
export const wholeSamples = choices.filter(({ haplotype }) => haplotype === null);
