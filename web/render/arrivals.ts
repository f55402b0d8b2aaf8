// Finds the points that a refresh added to a map, so that a click shows as it arrives, even on a hot spot.

import type { Cell } from "../shared/place.ts";
import type { Layer, Scene } from "./scene.ts";

/** More than this at once is traffic, and marking it would only be noise. */
const MOST_ARRIVALS = 12;

export const sumOf = (cells: readonly (readonly number[])[]): number =>
  cells.reduce((sum, cell) => sum + (cell[2] ?? 0), 0);

const totalOf = ({ elements, loose, fixed }: Layer): number =>
  elements.reduce((sum, { cells }) => sum + sumOf(cells), sumOf(loose) + sumOf(fixed));

function risen(before: readonly Cell[], after: readonly Cell[]): Cell[] {
  if (sumOf(after) <= sumOf(before)) return [];
  const counts = new Map(before.map(([x, y, count]) => [`${x} ${y}`, count]));
  return after.filter(([x, y, count]) => count > (counts.get(`${x} ${y}`) ?? 0));
}

const onlyLayer = (scene: Scene | null): Layer | undefined =>
  scene?.form === "points" && !scene.perViews ? scene.layers[0] : undefined;

export function arrivals(sceneBefore: Scene | null, sceneAfter: Scene | null): Layer | null {
  const [before, after] = [onlyLayer(sceneBefore), onlyLayer(sceneAfter)];
  if (!before || !after) return null;
  const added = totalOf(after) - totalOf(before);
  if (added <= 0 || added > MOST_ARRIVALS) return null;
  const cellsBefore = new Map(before.elements.map(({ key, cells }) => [key, cells]));
  return {
    ...after,
    elements: after.elements
      .map(({ key, cells }) => ({ key, cells: risen(cellsBefore.get(key) ?? [], cells) }))
      .filter(({ cells }) => cells.length > 0),
    loose: risen(before.loose, after.loose),
    fixed: risen(before.fixed, after.fixed),
  };
}
