// A figure of tracks that can be dragged, zoomed and pointed at.

import { scaleLinear } from "d3-scale";
import { event as handled, select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { go } from "../address";
import { MAGENTA } from "../lib/colours";
import { html, refill } from "../lib/dom";
import { captionOf, type Heading, headOf, type Sentence } from "../lib/figure";
import { type Block, DASHED, drawing, moved, stacked, stroke } from "../lib/marks";
import { FEWEST_BASES, type View } from "../regions";
import { axisTrack } from "./annotations";
import type { Probe, Scene, Track } from "./scene";

export interface Tracks extends Heading {
  tracks: Track[];
  key?: Block;
  caption: Sentence[];
}

/** `move` gets each view of a gesture, and `settle` is called at its end. */
export interface Gestures {
  move(view: View): void;
  settle(): void;
}

const tip = html("div", { class: "tip", role: "tooltip", hidden: true });
document.body.append(tip);

function showTip(lines: string[], { clientX, clientY }: MouseEvent): void {
  refill(
    tip,
    lines.map((line) => html("div", {}, line)),
  );
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const below = clientY + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${below ? clientY + 16 : clientY - 8 - tip.offsetHeight}px`;
}

/** One finger is left to scroll the page. */
function startsGesture(): boolean {
  if (handled instanceof MouseEvent) return handled.button === 0;
  return (handled as TouchEvent).touches.length > 1;
}

export class TrackFigure {
  readonly #head = html("div");
  readonly #drawing = html("div");
  readonly #caption = html("div");
  /** It takes the gestures, which would end if their target were drawn anew. */
  readonly #glass = html("div", {
    class: "glass",
    tabindex: 0,
    "aria-label": "Tracks. The arrow keys pan and choose molecules, and + and − zoom.",
    pointermove: (event: PointerEvent) => this.#point(event),
    pointerleave: () => {
      tip.hidden = true;
    },
    click: (event: MouseEvent) => {
      const change = this.#probe(event)?.click;
      if (change) go(change);
    },
    // D3 keeps a press from giving the focus.
    pointerdown: () => this.#glass.focus({ preventScroll: true }),
    wheel: (event: WheelEvent) => this.#scrollSideways(event),
  });
  readonly element = html(
    "figure",
    {},
    this.#head,
    html("div", { class: "tracks" }, this.#drawing, this.#glass),
    this.#caption,
  );

  readonly #zoom = zoom().filter(startsGesture).clickDistance(3);
  #scene?: Scene;
  #tracks: Track[] = [];
  #isInGesture = false;
  #isAligning = false;
  #idle = 0;

  constructor(private readonly gestures: Gestures) {
    this.#zoom.on("zoom", () => this.#follow());
    this.#zoom.on("end", () => {
      if (this.#isAligning || !this.#isInGesture) return;
      this.#isInGesture = false;
      gestures.settle();
    });
    select(this.#glass).call(this.#zoom).on("dblclick.zoom", null);
  }

  draw(scene: Scene, { tracks, key, caption, ...heading }: Tracks): void {
    this.#scene = scene;
    this.#tracks = tracks;
    const plots = stacked(tracks);
    const all = stacked([plots, axisTrack(scene), ...(key ? [key] : [])]);
    const sortedAt = scene.x((scene.state.sort ?? NaN) + 0.5);
    const marker =
      sortedAt >= 0 &&
      sortedAt <= scene.width &&
      stroke(`M${sortedAt} 0V${plots.height}`, MAGENTA, DASHED);
    const content = drawing(
      scene.pageWidth,
      all.height + 2,
      moved(scene.left, 0, all.marks, marker),
    );
    this.element.className = heading.kind;
    refill(this.#head, headOf(heading, content));
    refill(this.#drawing, content);
    refill(this.#caption, captionOf(caption));
    this.#glass.style.cssText = `left: ${scene.left}px; width: ${scene.width}px; height: ${plots.height}px`;
    if (!this.#isInGesture) this.#align(scene);
  }

  /** Tells D3 of a view that it did not make. */
  #align({ width, view, state: { locus } }: Scene): void {
    const transform = zoomIdentity
      .scale(locus.length / (view.end - view.begin))
      .translate((-width * view.begin) / locus.length, 0);
    this.#zoom
      .extent([
        [0, 0],
        [width, 0],
      ])
      .translateExtent([
        [0, 0],
        [width, 0],
      ])
      .scaleExtent([1, Math.max(1, locus.length / FEWEST_BASES)]);
    this.#isAligning = true;
    select(this.#glass).call(this.#zoom.transform, transform);
    this.#isAligning = false;
  }

  #follow(): void {
    if (this.#isAligning || !this.#scene) return;
    const all = scaleLinear()
      .domain([0, this.#scene.state.locus.length])
      .range([0, this.#scene.width]);
    const [begin, end] = zoomTransform(this.#glass).rescaleX(all).domain();
    this.#isInGesture = true;
    tip.hidden = true;
    this.gestures.move({ begin, end });
  }

  #scrollSideways(event: WheelEvent): void {
    if (!this.#scene || Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { view, pixelsPerBase } = this.#scene;
    const shift = event.deltaX / pixelsPerBase;
    this.gestures.move({ begin: view.begin + shift, end: view.end + shift });
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.gestures.settle(), 150);
  }

  #probe({ clientX, clientY }: MouseEvent): Probe | undefined {
    if (!this.#scene) return undefined;
    const { left, top } = this.#glass.getBoundingClientRect();
    const column = Math.min(Math.max(Math.floor(clientX - left), 0), this.#scene.width - 1);
    const offset = this.#scene.offsetAt(column + 0.5);
    let y = clientY - top;
    for (const track of this.#tracks) {
      if (y < track.height) {
        const found = track.probe?.(offset, y);
        return { ...found, lines: [this.#scene.place(offset), ...(found?.lines ?? [])] };
      }
      y -= track.height;
    }
    return undefined;
  }

  #point(event: PointerEvent): void {
    const lines = event.buttons === 0 && this.#probe(event)?.lines;
    if (lines) showTip(lines, event);
  }
}
