// The words beside the pointer. They give exact counts, never a value read back from the colours.

import { RADIUS } from "./density.ts";
import { counted, formatCount, formatSeconds, formatShare, signed } from "./format.ts";
import type { Point } from "./gestures.ts";
import type { Layout } from "./layout.ts";
import { rowValue } from "./paint.ts";
import type { Report, RowScene } from "./scene.ts";

/** A disc of this radius holds about as much as the blur's bell, so its count is in step with the legend. */
const NEAR = RADIUS / 2;

export function rowFigures(scene: RowScene, pageY: number): string[] {
  const value = rowValue(scene, pageY);
  const depth = `${formatCount(pageY)} px down`;
  if (scene.unit === "seconds") {
    return [`${scene.difference ? `${signed(value)} s` : formatSeconds(value)} on screen per view`, depth];
  }
  return [
    scene.difference ? `${signed(value * 100)} points of reach` : `${formatShare(value)} of views get here`,
    depth,
  ];
}

export function pointFigures(layout: Layout, noun: string, point: Point, element: Element | null): string[] {
  const near = layout.count((x, y) => Math.abs(y - point.y) < NEAR && Math.hypot(x - point.x, y - point.y) < NEAR);
  const nearLine = `${near.map((count) => counted(count, noun)).join(" → ")} near the pointer`;
  const tally = element && layout.tallies.get(element);
  if (!tally) return near.some(Boolean) ? [nearLine] : [];
  const title = layout.reports.get(tally.key)?.label || tally.key;
  return [title, ...shareLines(sharesOf(layout, tally.counts), noun), nearLine];
}

type Shares = NonNullable<Report["area"]>;

export function sharesOf(layout: Layout, counts: number[]): Shares {
  return layout.layers.map(({ name }, layer) => ({
    name,
    count: counts[layer] ?? 0,
    total: layout.totals[layer] ?? 0,
  }));
}

export function shareLines(shares: Shares, noun: string): string[] {
  return shares.map(({ name, count, total }) => {
    const figures = `${counted(count, noun)}, ${formatShare(count / Math.max(total, 1))} of the map`;
    return shares.length > 1 ? `${name}: ${figures}` : figures;
  });
}
