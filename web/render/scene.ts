// What the renderer draws and what it reports back. All of it is plain data, so it can cross into a frame.

import type { Clicks } from "../shared/place.ts";

/** The points of one period or variant. */
export interface Layer extends Clicks {
  name: string;
  /** Heat of one point: 1 on a plain map, per 100 views in a comparison, negative for a difference's baseline. */
  weight: number;
}

export interface PointScene {
  form: "points";
  /** What one point is, in the singular: "click", "rage click". */
  noun: string;
  /** Heat is a rate, per 100 views, and not a count. */
  perViews: boolean;
  difference: boolean;
  layers: Layer[];
}

export interface RowScene {
  form: "rows";
  unit: "share" | "seconds";
  difference: boolean;
  /** `values[i]` holds for page pixels from `i * step` to `(i + 1) * step`. */
  step: number;
  values: number[];
  lines: { y: number; label: string }[];
}

export type Scene = PointScene | RowScene;

export interface Look {
  opacity: number;
  /** Heat under this share of the peak is left out as noise. */
  threshold: number;
  /** A peak shared with another map, which replaces this map's own. */
  peak: number | null;
  /** How much the viewer shrinks the page. Labels grow to make up for it. */
  zoom: number;
  hideCovers: boolean;
  /** Whether the pointer picks elements and areas, or works the page as usual. */
  inspect: boolean;
}

export const DEFAULT_LOOK: Look = {
  opacity: 0.8,
  threshold: 0,
  peak: null,
  zoom: 1,
  hideCovers: false,
  inspect: true,
};

export type Placement = "placed" | "hidden" | "unmatched";

export interface ElementReport {
  placement: Placement;
  /** The element's words, read from the page on show. Beacons carry none. */
  label: string;
}

export interface Report {
  /** Points by where they ended up. The three add up to all points of the scene. */
  counts: Record<Placement, number>;
  elements: [key: string, report: ElementReport][];
  peak: number;
  covers: number;
  /** The points inside the dragged rectangle, one entry a layer. */
  area: { name: string; count: number; total: number }[] | null;
}
