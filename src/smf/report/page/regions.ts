// Stretches of a locus, and how they are typed.

import { data, type Locus } from "./data";
import { clamp } from "./lib/lists";
import { number } from "./lib/text";

/** Offsets, of which `end` is excluded. They are whole except during a gesture. */
export interface View {
  begin: number;
  end: number;
}

export interface Region {
  locus: Locus;
  view: View;
}

export const FEWEST_BASES = 10;

export function whole(locus: Locus): Region {
  return { locus, view: { begin: 0, end: locus.length } };
}

/** The nearest view that lies in the locus and is not too narrow. */
export function fitted(locus: Locus, { begin, end }: View): View {
  const width = Math.min(Math.max(end - begin, FEWEST_BASES), locus.length);
  const start = clamp((begin + end - width) / 2, 0, locus.length - width);
  return { begin: start, end: start + width };
}

export function settled(locus: Locus, view: View): View {
  const { begin, end } = fitted(locus, view);
  return { begin: Math.round(begin), end: Math.round(begin) + Math.round(end - begin) };
}

/** As in chr19:101-200, with both ends included. */
export function regionText(
  { locus, view }: Region,
  write: (position: number) => string = number,
): string {
  const ends = [view.begin, view.end - 1].map((offset) => write(locus.first + Math.round(offset)));
  return data.motifs ? ends.join("..") : `${locus.contig}:${ends.join("-")}`;
}

/** Nothing unless it is a whole number. Thousands may be set apart in any usual way. */
export function parsePosition(text: string): number | undefined {
  const digits = text
    .trim()
    .replace("−", "-")
    .replace(/(?<=\d)[,._' \u00a0\u202f](?=\d{3}(?!\d))/g, "");
  return /^[+-]?\d+$/.test(digits) ? Number(digits) : undefined;
}

function parseEnds(text: string): number[] | undefined {
  const ends = text.split(/\.\.|(?<=\d\s*)[-–—]/).map(parsePosition);
  const known = ends.filter((end) => end !== undefined);
  if (known.length !== ends.length || ends.length > 2) return undefined;
  const aroundOne = 50;
  return ends.length === 2
    ? known.sort((a, b) => a - b)
    : [known[0] - aroundOne, known[0] + aroundOne];
}

/** Those whose key is the name, or else those for which only the letter case differs. */
function lociNamed(name: string, key: (locus: Locus) => string): Locus[] {
  const exact = data.loci.filter((locus) => key(locus) === name);
  return exact.length
    ? exact
    : data.loci.filter((locus) => key(locus).toLowerCase() === name.toLowerCase());
}

/** Of the loci that hold most of the positions, `usual` if it is one, and else the shortest. */
function bestLocus(loci: Locus[], [from, to]: number[], usual?: Locus): Region | undefined {
  const regions = loci.map((locus) => ({
    locus,
    view: {
      begin: Math.max(from - locus.first, 0),
      end: Math.min(to + 1 - locus.first, locus.length),
    },
  }));
  const width = ({ view }: Region): number => view.end - view.begin;
  const rank = ({ locus }: Region): number => (locus === usual ? 0 : locus.length);
  const [best] = regions.sort((a, b) => width(b) - width(a) || rank(a) - rank(b));
  return best && width(best) > 0
    ? { locus: best.locus, view: settled(best.locus, best.view) }
    : undefined;
}

/** Takes chr19:101-200, one position, positions without a contig, or a name. Text is a refusal. */
export function parseRegion(typed: string, usual?: Locus): Region | string {
  const text = typed.trim();
  const colon = text.lastIndexOf(":");
  const ends = parseEnds(text.slice(colon + 1));
  const [named] = [
    ...lociNamed(text, ({ title }) => title),
    ...lociNamed(text, ({ contig }) => contig),
  ];
  if (text && named) return whole(named);
  if (!ends && data.motifs)
    return "Type offsets, as in −50..50. For one site, use smf report --region.";
  if (!ends)
    return `“${text}” is no region. Type one like ${regionText(whole(usual ?? data.loci[0]))}.`;
  const contig = colon < 0 ? (usual ?? data.loci[0]).contig : text.slice(0, colon).trim();
  return (
    bestLocus(
      lociNamed(contig, (locus) => locus.contig),
      ends,
      usual,
    ) ?? `This page has nothing at ${text}.`
  );
}
