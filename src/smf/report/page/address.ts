// The page's one state, which is its address. Every control changes that, and all else follows it.

import { type Choice, choices, wholeSamples } from "./choices";
import { data } from "./data";
import { parsePosition, parseRegion, type Region, regionText, whole } from "./regions";

export interface State extends Region {
  samples: Choice[];
  pool: boolean;
  /** "pooled", "apart", or the side of one strand. */
  strand: string;
  /** The offset by whose state rows are sorted. */
  sort: number | null;
  read: string | null;
  section: string | null;
}

function parametersNow(): URLSearchParams {
  // A plus sign in a typed name is no space.
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
}

/** The state, and a sentence for each part of the address that the page cannot follow. */
export function readAddress(): [State, string[]] {
  const parameters = parametersNow();
  const problems = [];
  const named = data.loci.find(({ name }) => name === parameters.get("locus"));
  const typed = parameters.get("region");
  let region = typed === null ? whole(named ?? data.loci[0]) : parseRegion(typed, named);
  if (typeof region === "string") {
    problems.push(region);
    region = whole(named ?? data.loci[0]);
  }

  const samples = [];
  for (const name of new Set(parameters.getAll("sample"))) {
    const choice = choices.find((one) => one.name === name);
    if (choice) samples.push(choice);
    else problems.push(`This page has no sample “${name}”.`);
  }
  const { locus } = region;
  const withReads = new Set(
    data.panels.filter((one) => data.loci[one.locus] === locus).map((one) => one.sample),
  );
  const usual = wholeSamples.find(({ name }) => withReads.has(name)) ?? wholeSamples[0];

  const strand = parameters.get("strand") ?? "";
  const sort = (parsePosition(parameters.get("sort") ?? "") ?? NaN) - locus.first;
  const state = {
    ...region,
    samples: samples.length ? samples : [usual],
    pool: parameters.has("pool"),
    strand:
      strand === "apart" || locus.strands.some(({ side }) => side === strand) ? strand : "pooled",
    sort: sort >= 0 && sort < locus.length ? sort : null,
    read: parameters.get("read"),
    section: parameters.get("section"),
  };
  return [state, problems];
}

export function addressOf(state: State): string {
  const region = regionText(state, String);
  const found = parseRegion(region);
  const parts: [string, string | false | null][] = [
    ["region", region],
    // Loci may overlap.
    ["locus", (typeof found === "string" || found.locus !== state.locus) && state.locus.name],
    ...state.samples.map(({ name }): [string, string] => ["sample", name]),
    ["pool", state.pool && "yes"],
    ["strand", state.strand !== "pooled" && state.strand],
    ["sort", state.sort !== null && String(state.locus.first + state.sort)],
    ["read", state.read],
    ["section", state.section],
  ];
  const written = parts.flatMap(([name, value]) =>
    typeof value === "string" ? `${name}=${encodeURIComponent(value).replaceAll("%3A", ":")}` : [],
  );
  return `#${written.join("&")}`;
}

let lastStep = -Infinity;

/** Each change is an entry in the history, but quick `step`s such as key presses make one. */
export function go(change: Partial<State>, step = false): void {
  const address = addressOf({ ...readAddress()[0], section: null, ...change });
  const continues = step && performance.now() - lastStep < 700;
  lastStep = step ? performance.now() : -Infinity;
  if (continues || address === location.hash) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
