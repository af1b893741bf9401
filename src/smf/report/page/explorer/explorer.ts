// The figures along a locus, which move together.

import { go, readAddress, type State } from "../address";
import { data } from "../data";
import { AMBER, BLUE } from "../lib/colours";
import { html, refill } from "../lib/dom";
import type { Sentence } from "../lib/figure";
import { clamp } from "../lib/lists";
import { type Key, legend } from "../lib/marks";
import { number } from "../lib/text";
import { fitted, regionText, settled, type View, whole } from "../regions";
import { nameTracks, peakTracks, sequenceTrack } from "./annotations";
import { controlsOf, stepped } from "./controls";
import { heatmapTrack } from "./heatmaps";
import type { Molecule } from "./molecules";
import { moleculeAbout, moleculeFacts, moleculeTracks } from "./one_molecule";
import { callPainter, REACH, statePainter } from "./painting";
import { coverageTrack, profileTracks } from "./profiles";
import { type Contents, Scene } from "./scene";
import { goByPosition, SORT_REACH, selectionName, strandsName, strandsOf } from "./series";
import { TrackFigure, type Tracks } from "./track_figure";

function aboutProfiles({ contents: { series }, state: { locus } }: Scene): Sentence[] {
  return [
    "Each curve is of all its sample’s molecules, and its band is a 95% interval.",
    series.length > 1 && `Differences are from ${series[0].name}.`,
    locus.step > 1 &&
      `Curves are in bins of at least ${number(locus.step)} bases; smf report --region gives finer ones.`,
  ];
}

function aboutRows({ state, contents }: Scene): string {
  if (state.sort !== null) {
    const by = data.hasStates
      ? "the state and its length at"
      : `the share modified within ${SORT_REACH} bases of`;
    return `Rows are sorted by ${by} ${number(state.locus.first + state.sort)}.`;
  }
  if (data.motifs) return "Rows are sorted by the state of their motif.";
  if (goByPosition(state)) return "Rows are in order of position.";
  return contents.series.some(({ rows }) => rows.some(({ cluster }) => cluster))
    ? "Rows are sorted by strand and Leiden cluster, which the bars name, and then by likeness."
    : "Rows are sorted by strand, and then by likeness.";
}

function aboutSampling({ contents: { series } }: Scene): Sentence {
  return (
    series.some(({ rows, reads }) => rows.length < reads) &&
    "Heatmaps have only molecules that reach the view, and an even sample if those are many."
  );
}

function footprintTracks(scene: Scene, about: string): Tracks {
  const painter = statePainter(scene);
  return {
    kind: "footprints",
    title: "Footprints",
    about,
    tracks: [
      ...nameTracks(scene),
      ...peakTracks(scene),
      ...profileTracks(scene, "Share accessible", ({ states }) => states),
      ...scene.contents.series.map((series) => heatmapTrack(scene, series, painter)),
      ...sequenceTrack(scene, [...data.calls.keys()]),
    ],
    key: painter.key,
    caption: [
      ...aboutProfiles(scene),
      aboutRows(scene),
      aboutSampling(scene),
      data.classes.length > 0 &&
        "A protected run has no class if a read’s end or gap cuts it short, or if its score is too low.",
    ],
  };
}

function callTracks(scene: Scene, about: string, kind: number): Tracks {
  const painter = callPainter(scene, kind);
  return {
    kind: "calls",
    title: `${data.calls[kind]} calls`,
    about,
    tracks: [
      ...(data.hasStates ? [] : nameTracks(scene)),
      ...profileTracks(scene, "Share modified", ({ calls }) => calls[kind]),
      ...scene.contents.series.map((series) => heatmapTrack(scene, series, painter)),
      ...sequenceTrack(scene, [kind]),
    ],
    key: painter.key,
    caption: [
      ...aboutProfiles(scene),
      aboutRows(scene),
      aboutSampling(scene),
      !scene.isClose && `A pixel without a call shows the nearest within ${REACH} bases.`,
    ],
  };
}

function coverageTracks(scene: Scene, place: string): Tracks {
  const keys: Key[] = [
    [BLUE, "Used"],
    [AMBER, "Filtered out"],
  ];
  return {
    kind: "coverage",
    title: "Coverage",
    about: `All samples · ${strandsName(strandsOf(scene.state))} · ${place}`,
    tracks: [coverageTrack(scene)],
    key: legend(data.filtered ? keys : [], scene.width),
    caption: [],
  };
}

function isOnScreen(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

export class Explorer {
  readonly #gestures = { move: (view: View) => this.#move(view), settle: () => this.#settle() };
  readonly #figures = Array.from(
    { length: data.calls.length + Number(data.hasStates) + Number(!data.motifs) },
    () => new TrackFigure(this.#gestures),
  );
  readonly #moleculeFigure = new TrackFigure(this.#gestures);
  readonly #controls = html("div", { class: "controls" });
  readonly #facts = html("div");
  readonly #moleculePanel = html(
    "aside",
    { hidden: true },
    html("button", { id: "close", class: "link", click: () => go({ read: null }) }, "Close"),
    this.#moleculeFigure.element,
    this.#facts,
  );
  readonly element = html(
    "div",
    { keydown: (event: KeyboardEvent) => this.#press(event) },
    this.#controls,
    this.#figures.map(({ element }) => element),
    this.#moleculePanel,
  );

  #scene?: Scene;
  #molecule?: Molecule;
  /** The view of a gesture that is under way. */
  #moving?: View;
  #frame = 0;

  show(state: State, contents: Contents, pageWidth: number): void {
    this.#scene = new Scene(state, contents, this.#moving ?? state.view, pageWidth);
    const molecules = contents.series.flatMap(({ parts }) =>
      parts.flatMap((part) => part.molecules),
    );
    this.#molecule = molecules.find(({ name }) => name === state.read);
    this.#moleculePanel.hidden = !this.#molecule;
    refill(this.#facts, this.#molecule && moleculeFacts(this.#molecule));

    const focused = this.#controls.querySelector(":focus")?.id;
    refill(this.#controls, controlsOf(state));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    this.#draw(this.#scene);
  }

  #draw(scene: Scene): void {
    const { locus } = scene.state;
    const place = regionText({ locus, view: scene.view });
    const about = `${selectionName(scene.state)} · ${data.motifs ? `${locus.name}, ` : ""}${place}`;
    const all = [
      ...(data.hasStates ? [() => footprintTracks(scene, about)] : []),
      ...data.calls.map((_, kind) => () => callTracks(scene, about, kind)),
      () => coverageTracks(scene, place),
    ];
    // Figures that are off the screen catch up at the end of a gesture.
    const isDue = this.#figures.map(({ element }) => !this.#moving || isOnScreen(element));
    for (const [i, figure] of this.#figures.entries()) if (isDue[i]) figure.draw(scene, all[i]());
    if (!this.#molecule) return;
    this.#moleculeFigure.draw(scene, {
      kind: "molecule",
      title: this.#molecule.name,
      about: `${moleculeAbout(this.#molecule)} · ${place}`,
      tracks: moleculeTracks(scene, this.#molecule),
      caption: [
        "Modified calls point up.",
        this.#molecule.features.length > 0 &&
          !this.#molecule.posteriors.length &&
          "The posterior of being open is the mean over each feature.",
      ],
    });
  }

  /** Draws at most once for each frame of the screen. */
  #move(view: View): void {
    if (!this.#scene) return;
    const { state, contents, pageWidth } = this.#scene;
    this.#moving = fitted(state.locus, view);
    const scene = new Scene(state, contents, this.#moving, pageWidth);
    this.#scene = scene;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw(scene));
  }

  #settle(): void {
    if (!this.#scene || !this.#moving) return;
    const view = settled(this.#scene.state.locus, this.#moving);
    this.#moving = undefined;
    cancelAnimationFrame(this.#frame);
    go({ view }, true);
  }

  #neighbour(step: number): Partial<State> {
    const names =
      this.#scene?.contents.series.flatMap(({ rows }) => rows.map(({ name }) => name)) ?? [];
    const at = names.indexOf(this.#molecule?.name ?? "");
    return { read: names[clamp(at + step, 0, names.length - 1)] ?? null };
  }

  #press(event: KeyboardEvent): void {
    if (
      !(event.target as Element).matches(".glass") ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey
    )
      return;
    const [state] = readAddress();
    const changes = new Map<string, Partial<State>>([
      ["ArrowLeft", stepped(state, -0.1)],
      ["ArrowRight", stepped(state, 0.1)],
      ["+", stepped(state, 0, 0.5)],
      ["=", stepped(state, 0, 0.5)],
      ["-", stepped(state, 0, 2)],
      ["Home", whole(state.locus)],
      ["ArrowUp", this.#neighbour(-1)],
      ["ArrowDown", this.#neighbour(1)],
      ["Escape", { read: null }],
    ]);
    const change = changes.get(event.key);
    if (!change) return;
    event.preventDefault();
    go(change, true);
  }
}
