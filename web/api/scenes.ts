// Turns the API's maps into what the renderer draws: one map, one side of a comparison, or the difference of two.
// A comparison is drawn per view, so that more traffic does not pass for more interest.

import type { Layer, RowScene, Scene } from "../render/scene.ts";
import type { Cell } from "../shared/place.ts";
import { isPoints, KINDS, type MapData, type PointMap, type RowMap } from "./maps.ts";

export interface Drawing {
  /** Places points by their page position, and not by their element. */
  byPixels: boolean;
  perViews: boolean;
}

const REACH_MARKS = [0.75, 0.5, 0.25];

/** The description has no word for a tuple, so the generated types say `number[]`. */
const asCells = (cells: number[][]): Cell[] => cells as unknown as Cell[];

function layerOf(map: PointMap, name: string, weight: number, byPixels: boolean): Layer {
  const grid = (byPixels && map.pixels) || map.loose;
  const elements = grid === map.loose ? map.table.elements.filter(({ cells }) => cells.length > 0) : [];
  return {
    name,
    weight,
    referenceWidth: grid.reference_width,
    elements: elements.map(({ key, cells }) => ({ key, cells: asCells(cells) })),
    loose: asCells(grid.cells),
    fixed: asCells(grid.fixed),
  };
}

const perHundredViews = (map: MapData): number => 100 / Math.max(map.views, 1);

function rowsOf(map: RowMap): RowScene {
  const lines = map.fold ? [{ y: map.fold, label: "Average fold" }] : [];
  for (const share of map.kind === "scroll" ? REACH_MARKS : []) {
    const row = map.values.findIndex((value) => value < share);
    if (row > 0) lines.push({ y: row * map.step, label: `${share * 100}% get this far` });
  }
  lines.sort((first, second) => first.y - second.y);
  const unit = map.kind === "scroll" ? "share" : "seconds";
  return { form: "rows", unit, difference: false, step: map.step, values: map.values, lines };
}

export function sceneOf(map: MapData, { byPixels, perViews }: Drawing): Scene | null {
  if (map.amount === 0) return null;
  if (!isPoints(map)) return rowsOf(map);
  const layers = [layerOf(map, "", perViews ? perHundredViews(map) : 1, byPixels)];
  return { form: "points", noun: KINDS[map.kind].noun, difference: false, perViews, layers };
}

interface Side {
  name: string;
  map: MapData;
}

/** The second side less the first. Null if either had no views, since nothing can then be said. */
export function differenceOf(first: Side, second: Side, byPixels: boolean): Scene | null {
  const [before, after] = [first.map, second.map];
  if (before.views === 0 || after.views === 0) return null;
  if (isPoints(before) && isPoints(after)) {
    const layers = [
      layerOf(before, first.name, -perHundredViews(before), byPixels),
      layerOf(after, second.name, perHundredViews(after), byPixels),
    ];
    return { form: "points", noun: KINDS[after.kind].noun, difference: true, perViews: true, layers };
  }
  if (isPoints(before) || isPoints(after)) return null;
  const length = Math.max(before.values.length, after.values.length);
  const values = Array.from({ length }, (_, row) => (after.values[row] ?? 0) - (before.values[row] ?? 0));
  return { ...rowsOf(after), difference: true, values, lines: [] };
}
