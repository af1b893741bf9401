// The tracks that are curves: shares, their differences, and depth.

import { data } from "../data";
import { AMBER, BLUE, GREY } from "../lib/colours";
import { svg } from "../lib/dom";
import { type Domain, type Estimate, roundDomain } from "../lib/frame";
import { sum } from "../lib/lists";
import { clipped, dots, moved, stroke } from "../lib/marks";
import { number } from "../lib/text";
import type { View } from "../regions";
import type { Profile, Unpacked } from "./molecules";
import { REACH } from "./painting";
import type { Scene, Track } from "./scene";
import { binsInView, difference, type Share, shareIn, sitesIn, totalIn } from "./shares";

interface Curve {
  name: string;
  colour: string;
  /** For each bin. */
  shares: Share[];
}

const ABOVE = 8;

/** A curve passes over short stretches without a value, such as those between sites. */
function pointsOf(scene: Scene, bins: View[], shares: Share[]): Estimate[] {
  const points = [];
  let lastKnown = -Infinity;
  for (const [i, { begin, end }] of bins.entries()) {
    const isKnown = !Number.isNaN(shares[i].value);
    if (isKnown) lastKnown = end;
    if (isKnown || end - lastKnown > 2 * REACH)
      points.push({ at: scene.position((begin + end) / 2), ...shares[i] });
  }
  return points;
}

function binName(scene: Scene, { begin, end }: View): string[] {
  const [from, to] = [begin, end - 1].map((offset) => number(scene.state.locus.first + offset));
  return end - begin > 1 ? [`Mean of ${from} to ${to}`] : [];
}

function curvesTrack(
  scene: Scene,
  title: string,
  up: Domain,
  bins: View[],
  curves: Curve[],
): Track {
  const frame = scene.frame(up[0] < 0 ? 76 : 110, up);
  const points = curves.map(({ shares }) => pointsOf(scene, bins, shares));
  const marked = (own: Estimate[]): number[][] =>
    own
      .filter(({ value }) => !Number.isNaN(value))
      .map(({ at, value }) => [frame.x(at), frame.y(value)]);
  // Between far sites a curve is a guess, and a lone site would not show.
  const isSparse = points.every((own) => own.length < bins.length / 2);
  const lines = clipped(
    frame.width,
    frame.height + 1,
    up[0] < 0 && stroke(`M0 ${frame.y(0)}H${frame.width}`, GREY),
    curves.map(({ colour }, i) => frame.band(points[i], colour)),
    curves.map(({ colour }, i) => [
      frame.curve(points[i], colour),
      (scene.isClose || isSparse) && dots(marked(points[i]), colour, 3.5),
    ]),
  );
  const kind = up[0] < 0 ? "difference" : "profile";
  return {
    marks: moved(
      0,
      ABOVE,
      svg("g", { class: kind }, lines, frame.xAxis("", true), frame.yAxis(title)),
    ),
    height: ABOVE + frame.height + 10,
    probe(offset) {
      const i = bins.findIndex(({ end }) => offset < end);
      const values = curves.map(({ name, shares: { [i]: share } }) =>
        Number.isNaN(share.value)
          ? `${name}: no call`
          : `${name}: ${number(share.value, 2)} (${number(share.low, 2)} to ${number(share.high, 2)})`,
      );
      return {
        lines: [...binName(scene, bins[i]), ...values, "Click to sort the rows here"],
        click: { sort: offset },
      };
    },
  };
}

/** The share of each series on the one scale of 0 to 1, and each later one less the first. */
export function profileTracks(
  scene: Scene,
  title: string,
  pick: (part: Unpacked) => Profile | null,
): Track[] {
  const bins = binsInView(scene, 2 * REACH);
  const curves = scene.contents.series.map(({ name, colour, parts }) => {
    const profiles = parts.flatMap((part) => pick(part) ?? []);
    const shares = bins.map((bin) =>
      shareIn(
        profiles.filter((one) => sitesIn(one, bin) > 0),
        bin,
        scene.state.locus.step,
      ),
    );
    return { name, colour, shares };
  });
  const [first, ...others] = curves;
  const profile = curvesTrack(scene, title, [0, 1], bins, curves);
  if (!others.length) return [profile];

  const differences = others.map(({ name, colour, shares }) => ({
    name: `${name} − ${first.name}`,
    colour,
    shares: shares.map((share, i) => difference(share, first.shares[i])),
  }));
  const all = differences.flatMap(({ shares }) => shares);
  // A few wide bands, as at the reads' ends, may be cut. A curve never is.
  const holds = (limit: number): boolean =>
    !all.some(({ value }) => Math.abs(value) > limit) &&
    all.filter(({ low, high }) => low < -limit || high > limit).length < all.length / 50;
  const limit = [0.1, 0.2, 0.5].find(holds) ?? 1;
  return [profile, curvesTrack(scene, "Difference", [-limit, limit], bins, differences)];
}

export function coverageTrack(scene: Scene): Track {
  const bins = binsInView(scene);
  const [all, used] = (["all", "used"] as const).map((kind) =>
    bins.map((bin) => {
      const bases = scene.contents.coverage.map((one) =>
        totalIn(one[kind], bin, scene.state.locus.step),
      );
      const value = sum(bases) / (bin.end - bin.begin);
      return { at: scene.position((bin.begin + bin.end) / 2), value, low: 0, high: value };
    }),
  );
  const frame = scene.frame(64, roundDomain(all.map(({ value }) => value)));
  const areas = clipped(
    frame.width,
    frame.height,
    data.filtered && frame.band(all, AMBER, 1),
    frame.band(used, BLUE, 1),
  );
  return {
    marks: moved(0, ABOVE, areas, frame.yAxis("Reads", true)),
    height: ABOVE + frame.height,
    probe(offset) {
      const i = bins.findIndex(({ end }) => offset < end);
      const depth = `${number(all[i].value, 1)} reads${data.filtered ? `, of which ${number(used[i].value, 1)} are used` : ""}`;
      return { lines: [...binName(scene, bins[i]), depth] };
    },
  };
}
