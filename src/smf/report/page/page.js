// The page's sections, and the choice of a sample and reference strand, which the address keeps.

const sampleNumbers = new Map(data.samples.map((sample, i) => [sample.name, i]));
const sampleOrder = [...data.samples.keys()].sort((a, b) => inOrder(data.samples[a].name, data.samples[b].name));
const panels = data.panels.sort((a, b) => inOrder(a.sample, b.sample) || a.reference - b.reference);

const address = (sample, reference) => `#sample=${sample}&strand=${reference}`;
const addressOf = (panel) => address(sampleNumbers.get(panel.sample), panel.reference);
const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const grid = (kind, ...figures) => html("div", { class: `grid ${kind}` }, figures);

function samplesFigure() {
  const measures = Object.keys(data.samples[0]?.medians ?? {});
  const rows = sampleOrder.map((i) => {
    const { name, reads, used, medians } = data.samples[i];
    const panel = panels.find((candidate) => candidate.sample === name);
    const click = () => document.getElementById("molecules").scrollIntoView();
    return [
      panel ? html("a", { href: addressOf(panel), click }, name) : name,
      number(reads), number(used), percent(used, reads), ...Object.values(medians).map((value) => number(value)),
    ];
  });
  return figure("samples", "Samples",
    html("div", { class: "scroll" }, table(["Sample", "Reads", "Used", "Share", ...measures], rows)),
    "The last columns are medians over the reads used.");
}

function panelFigures(sample, reference, panel) {
  const { umap } = reference;
  const embedding = umap && [umapByCluster(umap), umapBySample(umap, sample)];
  if (!panel) {
    const reason = data.omitted ? "No reads, or too few to be among those drawn," : "No reads are used";
    return [html("p", { class: "empty" }, `${reason} for this sample and reference strand.`),
      coverageFigure(reference), grid("", embedding)];
  }
  const { calls, states } = panel.molecules;
  return [
    calls.map((track) => callsFigure(panel, track)),
    states && footprintFigure(panel, states),
    coverageFigure(reference),
    grid("",
      panel.autocorrelation.map((curve) => autocorrelationFigure(curve, panel.repeats[curve.sites])),
      panel.pairs.map((pairs) => pairsFigure(pairs, reference)),
      embedding,
      panel.sizes.map(sizeFigure),
      panel.models.map((model, i) => [modelFigure(model, i === 0), learnedFigures(model), convergenceFigure(model)])),
  ];
}

function moleculesSection() {
  if (!data.references.length) return section("molecules", "Molecules", html("p", {}, "The file has no reads."));
  const go = (target) => { location.hash = target; };
  const option = (value, name) => html("option", { value }, name);
  const references = html("select", { id: "strand", change: () => go(address(samples.value, references.value)) },
    data.references.map((reference, i) => option(i, reference.name)));
  const samples = html("select", { id: "sample", change: () => go(address(samples.value, references.value)) },
    sampleOrder.map((i) => option(i, data.samples[i].name)));
  let current = -1;
  const previous = html("button", { click: () => go(addressOf(panels[current - 1])) }, "Previous");
  const next = html("button", { click: () => go(addressOf(panels[current + 1])) }, "Next");
  const status = html("span");
  const view = html("div");

  function show() {
    const parse = (target) => target.match(/^#sample=(\d+)&strand=(\d+)$/)?.slice(1).map(Number);
    let wanted = parse(location.hash);
    if (!wanted || !data.samples[wanted[0]] || !data.references[wanted[1]]) {
      if (view.hasChildNodes()) return;
      wanted = panels.length ? parse(addressOf(panels[0])) : [0, 0];
    }
    [samples.value, references.value] = wanted;
    current = panels.findIndex((panel) => addressOf(panel) === address(...wanted));
    previous.disabled = current <= 0;
    next.disabled = current + 1 >= panels.length;
    status.textContent = current < 0 ? "" : `${current + 1} of ${panels.length}: ${counted(panels[current].reads, "read")}`;
    view.replaceChildren(html("div", {}, panelFigures(wanted[0], data.references[wanted[1]], panels[current])));
  }
  addEventListener("hashchange", show);
  show();

  return section("molecules", "Molecules",
    data.omitted > 0 && html("p", {}, `Only the ${number(panels.length)} pairs of a sample and a reference strand ` +
      `with most reads are drawn; ${number(data.omitted)} more are left out.`),
    html("div", { class: "chooser" },
      html("label", {}, "Sample", samples), html("label", {}, "Reference strand", references), previous, next, status),
    view);
}

function historySection() {
  const quoted = (word) => (/^[\w./:=,+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return section("history", "History", data.history.map(({ step, time, tool, command, settings }, i) => [
    html("h3", {}, `${i + 1}. ${step}`),
    html("p", {}, `${tool}, ${time}`),
    command.length > 0 && html("pre", {}, command.map(quoted).join(" ")),
    html("details", {}, html("summary", {}, "Inputs and settings"), table(null, settings)),
  ]));
}

function header() {
  const [all, used] = [data.funnel[0].left, data.funnel.at(-1).left];
  const facts = [
    `${data.modality[0].toUpperCase()}${data.modality.slice(1)} footprinting`,
    counted(all, "read") + (data.filtered ? `, ${number(used)} used (${percent(used, all)})` : ""),
    counted(data.samples.length, "sample"),
    counted(data.references.length, "reference strand"),
    `adata ${data.version}`,
  ];
  return html("header", {}, html("h1", {}, data.file), html("p", {}, facts.join(" · ")),
    html("nav", {}, ["Reads", "Molecules", "History"].map((name) => html("a", { href: `#${name.toLowerCase()}` }, name))));
}

document.title = `${data.file}: footprinting report`;
document.body.prepend(header(), html("main", {},
  section("reads", "Reads", grid("halves", funnelFigure(data.funnel), samplesFigure()),
    data.filtered && canvas(240, 18, legend(1, 3, 240, [[BLUE, "Used"], [DISTINCT[1], "Filtered out"]]).marks),
    grid("small", data.histograms.map(histogramFigure))),
  moleculesSection(), historySection()));
