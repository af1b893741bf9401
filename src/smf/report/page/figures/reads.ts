// What became of the reads.

import { addressOf, type State } from "../address";
import { wholeSamples } from "../choices";
import { data, type Filter, type Histogram } from "../data";
import { AMBER, BLUE, RUST, SOFT } from "../lib/colours";
import { type Child, html, svg, table } from "../lib/dom";
import { figure, Grid, plot } from "../lib/figure";
import { type Frame, roundDomain } from "../lib/frame";
import {
  type Block,
  box,
  DASHED,
  drawing,
  label,
  legend,
  moved,
  paragraph,
  stacked,
  stroke,
} from "../lib/marks";
import { counted, number, percent } from "../lib/text";

const about = "All samples and strands";

function funnelStep({ label: name, rule, left }: Filter, before: number, width: number): Block {
  const scale = width / (data.funnel[0].left || 1);
  const text = paragraph(rule, width, { fill: SOFT });
  const marks = svg(
    "g",
    { class: "step" },
    label(0, 12, name, "start", { "font-weight": "bold" }),
    before > left && label(width - 76, 12, number(left - before), "end", { fill: RUST }),
    label(width, 12, number(left), "end"),
    box(0, 16, left * scale, 6, BLUE),
    box(left * scale, 16, (before - left) * scale, 6, AMBER),
    rule !== "" && moved(0, 24, text.marks),
  );
  return { marks, height: rule ? 28 + text.height : 28 };
}

function funnelFigure(width: number): HTMLElement {
  const steps = stacked(
    data.funnel.map((step, i) => funnelStep(step, (data.funnel[i - 1] ?? step).left, width)),
  );
  return figure(
    { kind: "funnel", title: "Reads left after each filter", about },
    drawing(width, steps.height, steps.marks),
    "A read that fails several filters is lost at the first.",
  );
}

function samplesFigure(state: State): HTMLElement {
  const byName = new Map(data.samples.map((sample) => [sample.name, sample]));
  const rows = wholeSamples.map((choice) => {
    const { name, reads, used, medians, losses } = byName.get(choice.name) ?? data.samples[0];
    const href = addressOf({ ...state, samples: [choice], read: null, section: "molecules" });
    const worst = losses.length ? `${losses[0].label} (${number(losses[0].reads)})` : "–";
    return [
      html("a", { href }, name),
      number(reads),
      ...(data.filtered ? [`${number(used)} (${percent(used / reads)})`, worst] : []),
      ...Object.values(medians).map((value) => number(value)),
    ];
  });
  const measures = Object.keys(data.samples[0].medians);
  return figure(
    { kind: "samples", title: "Samples", about: "All strands" },
    table(
      [
        "Sample",
        data.motifs ? "Rows" : "Reads",
        ...(data.filtered ? ["Used", "Most lost to"] : []),
        ...measures,
      ],
      rows,
    ),
    measures.length > 0 &&
      `The last columns are medians of ${data.filtered ? "the reads used" : "all reads"}.`,
    !data.filtered && !data.motifs && "QC has not run yet.",
  );
}

/** A line at each bound, with an arrow towards the reads that pass. */
function cutoffMarks(frame: Frame, cutoffs: Histogram["cutoffs"]): Child {
  return cutoffs.map((value, side) => {
    const x = frame.x(value ?? NaN);
    if (!(x >= -0.5 && x <= frame.width + 0.5)) return null;
    const arrow = svg("path", { d: `M${x} -8l${side ? -7 : 7} 4L${x} 0z`, fill: RUST });
    return svg("g", { class: "cutoff" }, stroke(`M${x} 0V${frame.height}`, RUST, DASHED), arrow);
  });
}

function cutoffText([low, high]: Histogram["cutoffs"]): string | false {
  if (low !== null && high !== null) return `The cut-offs are ${number(low)} and ${number(high)}.`;
  if (low !== null) return `The cut-off is at least ${number(low)}.`;
  return high !== null && `The cut-off is at most ${number(high)}.`;
}

function histogramFigure(
  { label: title, bins, median, cutoffs }: Histogram,
  width: number,
): HTMLElement {
  const heading = { kind: "histogram", title, about };
  if (!bins) return figure(heading, html("p", {}, "No read has a value."));
  const { begin, step, used, others, beyond } = bins;
  // Bins of 1 hold whole numbers, so each stands over its own.
  const start = begin - (step === 1 ? 0.5 : 0);
  const end = start + used.length * step;
  // A constant column is one bar, not a block that fills the frame.
  const margin = Math.max(0, Math.ceil((11 - used.length) / 2)) * step;
  const near = cutoffs.filter(
    (value): value is number =>
      value !== null && Math.abs(value - start) <= 4 * (end - start + margin),
  );
  const across = [
    Math.min(Math.max(start - margin, Math.min(start, 0)), ...near),
    Math.max(end + margin, ...near),
  ] as const;
  const all = used.map((count, i) => count + others[i]);
  const bars = (frame: Frame, counts: number[], colour: string): Child =>
    counts.map((count, i) => {
      const [from, to] = [i, i + 1].map((edge) => frame.x(start + edge * step));
      const height = Math.max(frame.height - frame.y(count), 1);
      const tip = `${number(begin + i * step)} to under ${number(begin + (i + 1) * step)}: ${number(count)}`;
      return (
        count > 0 &&
        box(from, frame.height - height, Math.max(to - from - 0.5, 1), height, colour, tip)
      );
    });
  const content = plot({
    width,
    height: 90,
    across,
    up: roundDomain(all),
    marks: (frame) => [
      bars(
        frame,
        all.map((count, i) => (others[i] ? count : 0)),
        AMBER,
      ),
      bars(frame, used, BLUE),
      cutoffMarks(frame, cutoffs),
      frame.xAxis(title, step >= 1),
      frame.yAxis("Reads", true),
    ],
    key: legend(
      others.some(Boolean)
        ? [
            [BLUE, "Used"],
            [AMBER, "Filtered out"],
          ]
        : [],
      width,
    ),
  });
  return figure(
    heading,
    content,
    median !== null &&
      `The median of ${data.filtered ? "the reads used" : "all reads"} is ${number(median)}.`,
    cutoffText(cutoffs),
    beyond > 0 && `${counted(beyond, "read lies", "reads lie")} beyond the axis.`,
  );
}

function motifsFigure({ count, listed }: NonNullable<typeof data.motifs>): HTMLElement {
  const rows = listed.map(({ name, place, states, occupancy: [share, low, high] }) => [
    name,
    share === null ? "–" : `${number(share, 2)} (${number(low, 2)} to ${number(high, 2)})`,
    ...states.map((molecules) => number(molecules)),
    place,
  ]);
  return figure(
    { kind: "motifs", title: "Sites", about },
    table(["Site", "Occupancy", "Bound", "Open", "Nucleosome", "Unknown", "Place"], rows),
    `${listed.length < count ? `The first ${number(listed.length)} of ${number(count)} sites` : "All sites"},`,
    "by the lower end of their occupancy’s 95% interval.",
  );
}

export function readFigures(state: State, pageWidth: number): Child {
  if (data.motifs) return [motifsFigure(data.motifs), samplesFigure(state)];
  const small = new Grid(pageWidth, 250);
  return [
    samplesFigure(state),
    data.filtered && funnelFigure(Math.min(pageWidth, 760)),
    small.of(data.histograms.map((histogram) => histogramFigure(histogram, small.width))),
  ];
}
