// The menus and buttons above the tracks. They are made anew from each state, so none can disagree
// with it.

import { go, type State } from "../address";
import { type Choice, choices, wholeSamples } from "../choices";
import { data } from "../data";
import { DISTINCT } from "../lib/colours";
import { type Attributes, type Child, html } from "../lib/dom";
import { counted, number, shortened } from "../lib/text";
import { parsePosition, parseRegion, regionText, settled, type View, whole } from "../regions";
import { mustPool, strandsName } from "./series";

const LONGEST_NAME = 32;
const shortNames = shortened(
  choices.map(({ name }) => name),
  LONGEST_NAME,
);
const locusNames = shortened(
  data.loci.map(({ name, title }) => (title ? `${title} (${name})` : name)),
  2 * LONGEST_NAME,
);

type Option = [value: string, text: string];

function menu(
  id: string,
  options: Option[],
  chosen: string,
  choose: (value: string) => void,
): HTMLElement {
  const items = options.map(([value, text]) =>
    html("option", { value, title: value, selected: value === chosen }, text),
  );
  const element = html(
    "select",
    { id, autocomplete: "off", change: () => choose(element.value) },
    items,
  );
  return element;
}

function labelled(text: string, control: Child): HTMLElement {
  return html("label", {}, html("span", {}, text), control);
}

function button(
  id: string,
  text: string,
  name: string,
  click: () => void,
  more: Attributes = {},
): HTMLElement {
  return html(
    "button",
    { id, type: "button", title: name, "aria-label": name, click, ...more },
    text,
  );
}

/** `enter` gives a refusal, or nothing if it took the text. */
function field(
  id: string,
  value: string,
  enter: (text: string) => string | undefined,
): HTMLElement {
  const input = html("input", {
    id,
    value,
    autocomplete: "off",
    spellcheck: "false",
    input: () => input.setCustomValidity(""),
  });
  const submit = (event: Event): void => {
    event.preventDefault();
    input.setCustomValidity(enter(input.value) ?? "");
    input.reportValidity();
  };
  return html("form", { submit }, input);
}

/** The view, moved by a share of its width and then widened by a factor. */
export function stepped({ locus, view }: State, shift: number, factor = 1): { view: View } {
  const width = view.end - view.begin;
  const middle = view.begin + width * (0.5 + shift);
  return {
    view: settled(locus, {
      begin: middle - (width * factor) / 2,
      end: middle + (width * factor) / 2,
    }),
  };
}

function placeControls(state: State): Child {
  const enter = (text: string): string | undefined => {
    const region = parseRegion(text, state.locus);
    if (typeof region === "string") return region;
    go({ ...region, ...(region.locus !== state.locus && { sort: null, read: null }) });
    return undefined;
  };
  const loci = data.loci.map(({ name }, i): Option => [name, locusNames[i]]);
  const chooseLocus = (name: string): void =>
    go({
      ...whole(data.loci.find((locus) => locus.name === name) ?? state.locus),
      sort: null,
      read: null,
    });
  return [
    loci.length > 1 && labelled("Locus", menu("locus", loci, state.locus.name, chooseLocus)),
    labelled(data.motifs ? "Offsets" : "Region", field("region", regionText(state), enter)),
    html(
      "span",
      { class: "buttons" },
      button("left", "←", "Pan left", () => go(stepped(state, -0.25), true)),
      button("right", "→", "Pan right", () => go(stepped(state, 0.25), true)),
      button("out", "−", "Zoom out", () => go(stepped(state, 0, 2), true)),
      button("in", "+", "Zoom in", () => go(stepped(state, 0, 0.5), true)),
      button("whole", "All", "Show the whole locus", () => go(whole(state.locus))),
    ),
  ];
}

function rowControls(state: State): Child {
  const { locus, view, sort } = state;
  const strands: Option[] = [
    ["pooled", "Pooled"],
    ["apart", "Apart"],
    ...locus.strands.map((one): Option => [one.side, `Only ${strandsName([one])}`]),
  ];
  const hasClusters = locus.strands.some(({ umap }) => umap?.points.some(([, , name]) => name));
  const orders: Option[] = [
    ["cluster", data.motifs ? "State of the motif" : hasClusters ? "Cluster" : "Likeness"],
    ["position", data.hasStates ? "State at" : "Calls at"],
  ];
  const chooseOrder = (order: string): void =>
    go({ sort: order === "position" ? (view.begin + view.end) >> 1 : null });
  const enter = (text: string): string | undefined => {
    const offset = (parsePosition(text.slice(text.lastIndexOf(":") + 1)) ?? NaN) - locus.first;
    if (!(offset >= 0 && offset < locus.length))
      return `Type a position within ${regionText(whole(locus))}.`;
    go({ sort: offset });
    return undefined;
  };
  return [
    locus.strands.length > 1 &&
      labelled(
        "Strands",
        menu("strand", strands, state.strand, (strand) => go({ strand })),
      ),
    labelled("Sort by", [
      menu("order", orders, sort === null ? "cluster" : "position", chooseOrder),
      sort !== null && field("sort", number(locus.first + sort), enter),
    ]),
  ];
}

function sampleControls(state: State): Child {
  const [first, ...others] = state.samples;
  const optionsOf = (some: Choice[]): Option[] =>
    some.map((one) => [one.name, shortNames[choices.indexOf(one)]]);
  const named = (name: string): Choice[] => choices.filter((one) => one.name === name);
  const free = choices.filter((one) => !state.samples.includes(one));
  const remove = (text: string, name: string, rest: Choice[]): HTMLElement =>
    button("", `${text} ×`, `Remove ${name}`, () => go({ samples: [first, ...rest] }), {
      id: false,
      class: "chip",
    });
  const chips =
    others.length >= DISTINCT.length
      ? remove(counted(others.length, "other"), "the others", [])
      : optionsOf(others).map(([name, text]) =>
          remove(
            text,
            name,
            others.filter((one) => one.name !== name),
          ),
        );
  const pool = html("input", {
    id: "pool",
    type: "checkbox",
    autocomplete: "off",
    checked: state.pool || mustPool(state),
    disabled: mustPool(state),
    change: () => go({ pool: pool.checked }),
  });
  const add = (name: string): void => go({ samples: [...state.samples, ...named(name)] });
  const lacksSome = wholeSamples.length > 2 && wholeSamples.some((one) => free.includes(one));
  return [
    labelled(
      "Sample",
      menu("sample", optionsOf(choices), first.name, (name) =>
        go({ samples: [...named(name), ...others] }),
      ),
    ),
    free.length > 0 &&
      labelled("Compare with", menu("compare", [["", "Add…"], ...optionsOf(free)], "", add)),
    lacksSome &&
      button("all", "All samples", "Show all samples", () => go({ samples: wholeSamples })),
    chips,
    others.length > 0 && html("label", {}, pool, html("span", {}, "Pool samples")),
  ];
}

export function controlsOf(state: State): Child {
  return [
    html("div", {}, sampleControls(state)),
    html("div", {}, placeControls(state), rowControls(state)),
  ];
}
