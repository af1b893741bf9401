// What the tracks of a locus are drawn from.

import type { State } from "../address";
import { data } from "../data";
import { BESIDE, type Domain, Frame } from "../lib/frame";
import type { Block } from "../lib/marks";
import { number } from "../lib/text";
import type { View } from "../regions";
import { coverageOf, type Sites, sequenceOf, sitesOf } from "./molecules";
import { type Series, seriesOf, strandsOf } from "./series";

/** What lies under the pointer, and the change that a click there makes. */
export interface Probe {
  lines: string[];
  click?: Partial<State>;
}

/** Its marks begin at the left edge of the frames. */
export interface Track extends Block {
  probe?(offset: number, y: number): Probe | undefined;
}

export interface Contents {
  series: Series[];
  sequence: string;
  /** For each chosen strand. */
  sites: Sites[][];
  coverage: { all: Float64Array; used: Float64Array }[];
}

export async function contentsOf(state: State): Promise<Contents> {
  const strands = strandsOf(state);
  return {
    series: await seriesOf(state),
    sequence: await sequenceOf(state.locus),
    sites: await Promise.all(strands.map(sitesOf)),
    coverage: await Promise.all(strands.map(coverageOf)),
  };
}

export class Scene {
  readonly left = BESIDE;
  /** For the labels of clusters, which a narrow page does without. */
  readonly right: number;
  readonly width: number;
  readonly pixelsPerBase: number;

  /** During a gesture, `view` runs ahead of the state's. */
  constructor(
    readonly state: State,
    readonly contents: Contents,
    readonly view: View,
    readonly pageWidth: number,
  ) {
    this.right = pageWidth < 600 ? 14 : 84;
    this.width = pageWidth - this.left - this.right;
    this.pixelsPerBase = this.width / (view.end - view.begin);
  }

  /** Whether there is room to show single bases. */
  get isClose(): boolean {
    return this.pixelsPerBase >= 3;
  }

  /** The pixel at which a base begins. */
  x(offset: number): number {
    return (offset - this.view.begin) * this.pixelsPerBase;
  }

  offsetAt(x: number): number {
    return Math.floor(this.view.begin + x / this.pixelsPerBase);
  }

  /** The whole offsets of which any part is in view. */
  get visible(): View {
    return {
      begin: Math.max(Math.floor(this.view.begin), 0),
      end: Math.min(Math.ceil(this.view.end), this.state.locus.length),
    };
  }

  /** A base's number stands under its middle. */
  position(offset: number): number {
    return this.state.locus.first + offset - 0.5;
  }

  frame(height: number, up: Domain): Frame {
    return new Frame(
      this.width,
      height,
      [this.position(this.view.begin), this.position(this.view.end)],
      up,
    );
  }

  place(offset: number): string {
    const { contig, first } = this.state.locus;
    return `${data.motifs ? "Offset " : `${contig}:`}${number(first + offset)}`;
  }
}
