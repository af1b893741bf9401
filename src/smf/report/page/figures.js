// One function for each figure, from the data that the page holds.

const data = JSON.parse(document.getElementById("data").textContent);

// Figures along the reference share these, so that they line up.
const TRACK = { canvas: 1140, left: 70, width: 1000 };
const THIRD = 364;
const THIRD_HEIGHT = 330;

const positionTitle = (reference) => `Position on ${shortened(reference.contig, 36)} (bases)`;

function filterName(filter) {
  const names = {
    "": "All reads",
    mapped_length: "Aligned bases",
    read_quality: "Base quality",
    max_insertion_length: "Longest insertion",
    max_deletion_length: "Longest deletion",
    read_length_to_reference_length_ratio: "Read to reference length",
    mapped_length_to_reference_length_ratio: "Aligned to reference length",
    mapped_length_to_read_length_ratio: "Aligned to read length",
    any_site: "Has target sites",
    chimera: "Chimeras",
    passes_read_qc: "Read QC",
    passes_modification_qc: "Modification QC",
    is_duplicate: "Duplicates",
    passes_dedup: "Other exclusions",
  };
  const words = filter.replace(/_(called|modified)$/, " sites $1").replaceAll("_", " ");
  return Object.hasOwn(names, filter) ? names[filter] : words[0].toUpperCase() + words.slice(1);
}

function funnelFigure(steps) {
  const frame = new Frame(160, 0, 260, 0, [0, steps[0].left || 1], [0, 1]);
  const rows = steps.map(({ filter, left }, i) => {
    const y = 6 + 22 * i;
    const lost = i ? steps[i - 1].left - left : 0;
    return svg("g", { class: "step" },
      label(frame.left - 8, y + 12, filterName(filter), "end"),
      box(frame.left, y, frame.x(left) - frame.left, 16, BLUE),
      box(frame.x(left), y, frame.x(left + lost) - frame.x(left), 16, DISTINCT[1]),
      label(frame.right + 66, y + 12, number(left), "end"),
      lost > 0 && label(frame.right + 132, y + 12, number(-lost), "end", { fill: "#9c3106" }));
  });
  return figure("funnel", "Reads left after each filter", canvas(558, 22 * steps.length + 10, rows),
    data.filtered ? "A read that fails several filters is lost at the first." : "QC has not run yet.");
}

function histogramFigure({ label: title, begin, step, used, others, beyond, median }) {
  if (!used) return figure("histogram", title, html("p", {}, "No read has a value."));
  const all = used.map((count, i) => count + others[i]);
  // A constant column is one bar in the middle, not a block that fills the frame.
  const margin = Math.max(0, Math.ceil((11 - all.length) / 2)) * step;
  const end = begin + all.length * step;
  const least = Math.max(begin - margin, Math.min(begin, 0)) - (step === 1 ? 0.5 : 0);
  const frame = new Frame(60, 10, 186, 100, [least, end + margin], fromZero(all));
  const behind = all.map((count, i) => (others[i] ? count : 0));
  return figure("histogram", title,
    canvas(267, 134, frame.bars(behind, begin, step, DISTINCT[1]), frame.bars(used, begin, step, BLUE),
      frame.xAxis(" ", step), frame.yAxis("Reads", 1, 4)),
    `Median ${number(median)}.`, beyond > 0 && `${counted(beyond, "read")} beyond the axis.`);
}

function coverageFigure(reference) {
  const { step, all, used } = reference.coverage;
  const frame = new Frame(TRACK.left, 26, TRACK.width, 70, [reference.begin, reference.end], fromZero(all));
  const colours = [[BLUE, "Used"], [DISTINCT[1], "Filtered out"]];
  return figure("coverage", `Coverage of ${reference.name}, all samples`,
    canvas(TRACK.canvas, 138,
      sum(all) > sum(used) && frame.area(all, reference.begin, step, DISTINCT[1]),
      frame.area(used, reference.begin, step, BLUE),
      frame.xAxis(positionTitle(reference), 1), frame.yAxis("Reads", 1, 3),
      data.filtered && legend(frame.left, 6, frame.width, colours).marks),
    step > 1 && `Mean depth in bins of ${number(step)} bases.`);
}

const clusterColour = (name) => (/^\d+$/.test(name) ? DISTINCT[name % DISTINCT.length] : name ? INK : GREY);

function clusterBar(frame, clusters) {
  if (!clusters.some((cluster) => cluster.label)) return null;
  let line = 0;
  const bands = clusters.map(({ label: name, lines }) => {
    const [top, bottom] = [frame.y(line), frame.y((line += lines))];
    return [
      box(frame.right + 5, top, 9, bottom - top, clusterColour(name), svg("title", {}, `Cluster ${name}`)),
      bottom - top >= 11 && label(frame.right + 18, (top + bottom) / 2 + 4, shortened(name, 4)),
    ];
  });
  return [bands, upright(frame.right + 58, frame.top + frame.height / 2, "Leiden cluster")];
}

/** A heatmap of reads x positions under its mean profile. */
function moleculeCanvas(panel, { picture, profile }, meanTitle, scaleTitle) {
  const reference = data.references[panel.reference];
  const { columnStep, profileStep, clusters } = panel.molecules;
  const span = [reference.begin, reference.end];
  const mean = new Frame(TRACK.left, 10, TRACK.width, 80, span, fromZero(profile));
  const height = picture.height * Math.min(14, Math.floor(400 / picture.height));
  const map = new Frame(TRACK.left, mean.bottom + 14, TRACK.width, height, span, [picture.height, 0]);
  const top = map.bottom + 46;
  const key = picture.labels
    ? legend(map.left, top, map.width, picture.labels.map((name, i) => [picture.palette[i], name]).slice(1)
      .concat([[picture.palette[0], picture.labels[0]]])).marks
    : colourBar(map.left, top, picture, scaleTitle, "No call", ["0", picture.high < 1 ? `≥ ${picture.high}` : "1"]);
  return canvas(TRACK.canvas, top + 18,
    mean.area(profile, span[0], profileStep, "#dbe9f5"), mean.curve(profile, span[0], profileStep, BLUE),
    mean.xAxis("", 1), mean.yAxis(meanTitle, 0, 4),
    map.image(picture, (picture.width * columnStep) / (span[1] - span[0])), map.outline(),
    map.xAxis(positionTitle(reference), 1), map.yAxis("Molecules", 1, Math.max(1, height / 50)),
    clusterBar(map, clusters), key);
}

function binningNote(panel, picture) {
  const { columnStep, profileStep } = panel.molecules;
  const lines = picture.height < panel.reads ? `An even sample of ${number(picture.height)} of the` : "All";
  return `${lines} ${counted(panel.reads, "read")}, in columns of ${counted(columnStep, "base")}. ` +
    `The profile is of all reads, in bins of ${counted(profileStep, "base")}.`;
}

function callsFigure(panel, track) {
  const { byPosition, clusters, columnStep, reach, states } = panel.molecules;
  const basis = states ? "footprints" : `${panel.molecules.calls[0].sites} calls`;
  const within = clusters.some((cluster) => cluster.label) ? " within each Leiden cluster" : "";
  return figure("calls", `Single molecules: ${track.sites} calls`,
    moleculeCanvas(panel, track, "Modified", "Share of calls modified"),
    binningNote(panel, track.picture),
    byPosition ? "Rows are in order of position." : `Rows are clustered on their ${basis} by Ward’s method${within}.`,
    columnStep <= 2 * reach && `A bin without a site shows the nearest within ${reach} bases.`);
}

function footprintFigure(panel, states) {
  return figure("footprints", "Footprints", moleculeCanvas(panel, states, "Accessible", "Share of bases accessible"),
    binningNote(panel, states.picture), "Rows are as above.",
    states.picture.labels && "A footprint that is cut by a read’s end, or by the gap between mates, has no class.");
}

const thirdFrame = (across, up) => new Frame(64, 12, 280, 276, across, up);

function sizeFigure({ group, step, counts, longer }) {
  const end = step * counts.length;
  const frame = thirdFrame([0, end], fromZero(counts));
  return figure("sizes", group === "footprint" ? "Footprint sizes" : "Accessible patch sizes",
    canvas(THIRD, THIRD_HEIGHT, frame.bars(counts, 0, step, BLUE), frame.xAxis("Length (bases)"), frame.yAxis("Features", 1)),
    `${counted(sum(counts) + longer, "feature")}, unmerged and not cut by a read’s end or gap.`,
    longer > 0 && `Of those, ${number(longer)} beyond the axis.`);
}

function autocorrelationFigure({ sites, step, end, values }, repeat) {
  const title = `Autocorrelation of ${sites} calls`;
  if (values.every((value) => value === null)) {
    return figure("autocorrelation", title, html("p", {}, "No read has calls that vary."));
  }
  const frame = thirdFrame([0, end], extent([0, ...values], 0.08));
  const marked = repeat && repeat < end;
  return figure("autocorrelation", title,
    canvas(THIRD, THIRD_HEIGHT, stroke(`M${frame.left} ${frame.y(0)}H${frame.right}`, GREY),
      marked && stroke(`M${frame.x(repeat)} ${frame.top}V${frame.bottom}`, DISTINCT[5], { "stroke-dasharray": "4 3" }),
      marked && label(frame.x(repeat) + 5, frame.top + 10, `Repeat length ${number(repeat, 0)}`, "start", { fill: "#9c3106" }),
      frame.curve(values, 1, step, BLUE), frame.xAxis("Lag (bases)", 1), frame.yAxis("Autocorrelation")),
    step > 1 && `Lags are pooled in bins of ${step}.`,
    repeat ? `The repeat length is the reads’ median.` : "No repeat length was found.");
}

function pairsFigure({ method, sites, begin, end, step, picture }, reference) {
  const [title, unit] = new Map([
    ["pearson", ["Pearson correlation", "r"]],
    ["binary_covariance", ["binary covariance", "Both modified"]],
    ["chi_squared", ["chi-squared", "χ²"]],
    ["relative_risk", ["relative risk", "log₂"]],
  ]).get(method) ?? [method, ""];
  const left = Math.max(64, textWidth(number(end)) + 32);
  const side = THIRD - left - 24;
  const frame = new Frame(left, 12, side, side, [begin, end], [end, begin]);
  const overhang = (picture.width * step) / (end - begin);
  return figure("pairs", `Site by site: ${title}`,
    canvas(THIRD, frame.bottom + 64, frame.image(picture, overhang, overhang), frame.outline(),
      frame.xAxis(positionTitle(reference), 1), frame.yAxis("Position (bases)", 1, 5),
      colourBar(44, frame.bottom + 46, picture, unit, "None")),
    `${counted(sites, "site")}, averaged in bins of ${counted(step, "base")}. The scale ends at the 99th percentile.`);
}

/** `colour` gives a point's colour. Grey points go underneath. */
function umapFigure(title, umap, colour, entries, annotate = () => null) {
  const { points, reads } = umap;
  // Both axes have one scale, so that distances compare.
  const ranges = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  const half = Math.max(...ranges.map(([low, high]) => high - low)) / 2;
  const frame = new Frame(64, 12, 276, 276, ...ranges.map((range) => [sum(range) / 2 - half, sum(range) / 2 + half]));
  const r = Math.max(1.3, Math.min(3.5, 60 / Math.sqrt(points.length)));
  const dots = points.map((point) => ({ cx: frame.x(point[0]), cy: frame.y(point[1]), r, fill: colour(point) }))
    .sort((a, b) => (b.fill === GREY) - (a.fill === GREY));
  const key = legend(frame.left, frame.bottom + 28, THIRD - frame.left, entries);
  return figure("umap", title,
    canvas(THIRD, frame.bottom + 30 + key.height,
      svg("g", { "fill-opacity": 0.75 }, dots.map((dot) => svg("circle", dot))), annotate(frame), frame.outline(),
      label(frame.left + frame.width / 2, frame.bottom + 17, "UMAP 1", "middle"), upright(frame.left - 9, frame.top + frame.height / 2, "UMAP 2"), key.marks),
    `${points.length < reads ? `An even sample of ${number(points.length)} of the` : "All"}`,
    `${counted(reads, "read")} of this reference strand.`);
}

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

function umapByCluster(umap) {
  const names = [...new Set(umap.points.map((point) => point[2]))].filter(Boolean).sort(inOrder);
  if (!names.length) return null;
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  // Colours repeat among many clusters, so each is also named in place.
  const annotate = (frame) => names.map((name) => {
    const [x, y] = [0, 1].map((axis) => median(umap.points.filter((p) => p[2] === name).map((p) => p[axis])));
    return label(frame.x(x), frame.y(y) + 4, name, "middle",
      { "font-weight": "bold", stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" });
  });
  const entries = names.length <= DISTINCT.length ? names.map((name) => [clusterColour(name), shortened(name, 24)]) : [];
  return umapFigure("UMAP by Leiden cluster", umap, (point) => clusterColour(point[2]), entries, annotate);
}

function umapBySample(umap, chosen) {
  const name = (sample) => shortened(data.samples[sample].name, 40);
  if (data.samples.length > DISTINCT.length) {
    return umapFigure("UMAP by sample", umap, (point) => (point[3] === chosen ? DISTINCT[5] : GREY),
      [[DISTINCT[5], name(chosen)], [GREY, "Other samples"]]);
  }
  const present = [...new Set(umap.points.map((point) => point[3]))].sort();
  return umapFigure("UMAP by sample", umap, (point) => DISTINCT[point[3]], present.map((i) => [DISTINCT[i], name(i)]));
}

/** A model after the first is that of endogenous CpG methylation. */
function modelFigure(model, isFirst) {
  if (model.fitted_to === "nothing") {
    return html("p", { class: "empty" }, isFirst
      ? `No model: the ${model.sites} calls show only one state, as on naked DNA or without enzyme.`
      : "No CpG model: methylation is even along the reads.");
  }
  const unit = model.transitions === "site" ? "site" : "base";
  const types = model.site_types.split(",");
  const height = 76 + 17 * types.length;
  const top = 150 - height / 2;
  const state = (x, key, name, colour, ink) => {
    const emission = (type, i) => model[`emission_${key}${i ? `_${type}` : ""}`] ?? null;
    const lines = types.map((type, i) => `${shortened(type, 7)} modified: ${number(emission(type, i))}`);
    if (model[`leave_${key}`] > 0) lines.push(`Expected run: ${counted(Math.round(1 / model[`leave_${key}`]), unit)}`);
    return svg("g", { fill: ink },
      svg("rect", { x: x - 84, y: top, width: 168, height, rx: 10, fill: colour }),
      label(x, top + 29, name, "middle", { "font-weight": "bold", "font-size": 14 }),
      lines.map((line, i) => label(x, top + 53 + 17 * i, line, "middle")));
  };
  const arrow = (from, to, y, bend, leave) => [
    stroke(`M${from} ${y}C${from} ${y + bend} ${to} ${y + bend} ${to} ${y + bend / 8}`, INK, { "stroke-width": 1.3 }),
    svg("path", { d: `M${to} ${y}l-5 ${bend / 6}h10z` }),
    label(THIRD / 2, y + bend + 4, `${leave?.toPrecision(2) ?? "–"} per ${unit}`, "middle"),
  ];
  return figure("model", `Fitted model: ${model.sites}`,
    canvas(THIRD, THIRD_HEIGHT,
      state(88, "accessible", isFirst ? "Accessible" : "Methylated", "#0a2f66", "#fff"),
      state(276, "protected", isFirst ? "Protected" : "Unmethylated", "#c3def2", INK),
      arrow(90, 274, top - 3, -60, model.leave_accessible), arrow(274, 90, top + height + 3, 60, model.leave_protected)),
    `Fitted to ${counted(model.reads, "read")}${model.fitted_to === "stored" ? " of another file" : ""}.`,
    model.pooled && "It is a pooled model, not this sample’s own.");
}

const STATES = [[DISTINCT[5], "Accessible"], [BLUE, "Protected"]];

function learnedLengthsFigure({ step, lengths }) {
  const end = step * lengths[0].chances.length;
  const perBase = lengths.map(({ chances }) => chances.map((chance) => (100 * chance) / step));
  const frame = new Frame(64, 30, 280, 258, [0, end + step / 2], fromZero(perBase.flat()));
  const [open, covered] = lengths.map(({ longer }) => percent(longer, 1));
  return figure("learned-lengths", "Learned lengths",
    canvas(THIRD, THIRD_HEIGHT, perBase.map((values, state) => frame.curve(values, step / 2, step, STATES[state][0])),
      frame.xAxis("Length (bases)"), frame.yAxis("Runs of each length (%)"), legend(frame.left, 6, frame.width, STATES).marks),
    `${open} of accessible runs and ${covered} of protected ones are longer than ${end} bases.`);
}

function contextFigure({ contexts, spread }) {
  const middle = (name) => name.slice(1, 4);
  const columns = [...new Set(contexts.map(([name]) => middle(name)))];
  const frame = new Frame(64, 30, 280, 250, [0, columns.length], [0, 1]);
  // The outer bases spread the dots of one column sideways.
  const across = (name) => columns.indexOf(middle(name)) + 0.2 + ("ACGT".indexOf(name[0]) * 4 + "ACGT".indexOf(name[4])) / 25;
  const dots = contexts.map(([name, ...rates]) => rates.map((rate, state) =>
    svg("circle", { cx: frame.x(across(name)), cy: frame.y(rate), r: 1.8, fill: STATES[state][0] },
      svg("title", {}, `${name}: ${percent(rate, 1)}`))));
  return figure("contexts", "Learned effects of sequence",
    canvas(THIRD, THIRD_HEIGHT, svg("g", { "fill-opacity": 0.7 }, dots), frame.outline(),
      columns.map((name, i) => upright(frame.x(i + 0.5) + 4, frame.bottom + 18, name)),
      label(frame.left + frame.width / 2, frame.bottom + 46, "The site and its neighbours", "middle"),
      frame.yAxis("Chance of a modified call"), legend(frame.left, 6, frame.width, STATES).marks),
    "Each dot is five bases, read on the modified strand.",
    `The enzyme’s activity on a read is typically within a factor of ${number(Math.exp(spread), 2)} of the usual.`);
}

function learnedFigures({ learned }) {
  return learned !== undefined && [learnedLengthsFigure, contextFigure].map((draw) => draw(data.learned[learned]));
}

function convergenceFigure({ sites, log_likelihoods: values }) {
  if (!values) return null;
  // Thousands of reads give totals too long for an axis.
  const gains = values.map((value) => value - values.at(-1));
  const frame = thirdFrame([0.5, values.length + 0.5], extent(gains));
  Object.assign(frame, { left: 82, width: frame.right - 82 });
  return figure("convergence", `Convergence: ${sites}`,
    canvas(THIRD, THIRD_HEIGHT, frame.curve(gains, 0.5, 1, BLUE),
      gains.map((gain, i) => svg("circle", { cx: frame.x(i + 1), cy: frame.y(gain), r: 2.2, fill: BLUE })),
      frame.xAxis("Iteration", 1), frame.yAxis("Log-likelihood, less the last")),
    `The last is ${number(values.at(-1), 1)}.`);
}
