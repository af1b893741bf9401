// The page's sections, which are drawn again whenever its address or its width changes.

import { addressOf, readAddress, type State } from "./address";
import { data } from "./data";
import { Explorer } from "./explorer/explorer";
import { contentsOf } from "./explorer/scene";
import { selectionName } from "./explorer/series";
import { historySteps } from "./figures/history";
import { readFigures } from "./figures/reads";
import { statisticFigures } from "./figures/statistics";
import { type Child, html, refill } from "./lib/dom";
import { counted, inWords, number, percent } from "./lib/text";
import { regionText } from "./regions";

function section(id: string, ...children: Child[]): HTMLElement {
  return html("section", { id }, html("h2", {}, inWords(id)), children);
}

function summary(): string {
  const [all, used] = [data.funnel[0].left, data.funnel[data.funnel.length - 1].left];
  return [
    `${inWords(data.modality)} footprinting, ${data.stage} stage (${data.file})`,
    data.motifs
      ? `${counted(all, "row")} at ${counted(data.motifs.count, "site")}`
      : counted(all, "read") +
        (data.filtered ? `, ${number(used)} used (${percent(used / all)})` : ""),
    counted(data.samples.length, "sample"),
    `adata ${data.version}`,
  ].join(" · ");
}

const explorer = new Explorer();
const problems = html("p", { class: "problem", role: "alert" });
const statistics = html("div");
const reads = html("div");
const hasStatistics =
  data.cohorts.length > 0 || data.loci.some(({ strands }) => strands.some(({ umap }) => umap));
const sections = data.loci.length
  ? [
      section(
        "molecules",
        html(
          "p",
          {},
          "Drag to pan and scroll to zoom. Click a molecule to see it alone, or a curve to sort the rows there.",
        ),
        data.omitted > 0 &&
          html(
            "p",
            {},
            `${counted(data.omitted, "pair")} of a sample and a locus with fewer reads are not drawn. smf report --region makes a page for any locus.`,
          ),
        problems,
        explorer.element,
      ),
      ...(hasStatistics ? [section("statistics", statistics)] : []),
      section(
        data.motifs ? "sites" : "reads",
        data.region !== "" &&
          !data.motifs &&
          html("p", {}, `These are of the whole file, not only of ${data.region}.`),
        reads,
      ),
      section("history", historySteps()),
    ]
  : [section("reads", html("p", {}, "The file has no reads.")), section("history", historySteps())];
const links = html("nav");
const main = html("main", { "aria-busy": "true" }, sections);
document.title = `${data.title}: ${data.stage} stage`;
document.body.prepend(
  html("header", {}, html("h1", {}, data.title), html("p", {}, summary()), links),
  main,
);

let latest: State | undefined;
let statisticsOf = "";

/** `follow` is whether to scroll to the address's section. */
async function show(follow: boolean): Promise<void> {
  const [state, sentences] = readAddress();
  latest = state;
  main.ariaBusy = "true";
  const width = main.clientWidth;
  const contents = await contentsOf(state);
  const key = JSON.stringify([state.locus.name, state.samples, state.pool, state.strand, width]);
  const figures = key !== statisticsOf && (await statisticFigures(state, contents.series, width));
  if (state !== latest) return;

  explorer.show(state, contents, width);
  if (figures) refill(statistics, figures);
  statisticsOf = key;
  refill(reads, readFigures(state, width));
  problems.textContent = sentences.join(" ");
  refill(
    links,
    sections.map((one) =>
      html(
        "a",
        { href: addressOf({ ...state, section: one.id }), click: () => one.scrollIntoView() },
        inWords(one.id),
      ),
    ),
  );
  document.title = `${data.title}: ${selectionName(state)} · ${regionText(state)} · ${data.stage} stage`;
  if (follow) sections.find(({ id }) => id === state.section)?.scrollIntoView();
  main.ariaBusy = "false";
}

if (data.loci.length) {
  let width = main.clientWidth;
  addEventListener("hashchange", () => show(true));
  addEventListener("resize", () => {
    if (main.clientWidth !== width) void show(false);
    width = main.clientWidth;
  });
  void show(true);
} else {
  main.ariaBusy = "false";
}
