// A scene's points on the page as it is laid out now. Placing them is slow and happens when the page changes.
// Following them is quick and happens on every frame: one measurement an element.

import { pageSize, scrollOffset, staysPut } from "../shared/page.ts";
import { type Point as Placed, placeClicks } from "../shared/place.ts";
import { isOnTop } from "./covers.ts";
import { Density, RADIUS } from "./density.ts";
import type { Box } from "./paint.ts";
import type { ElementReport, Layer, Placement } from "./scene.ts";
import { isWithin, labelOf } from "./tree.ts";

/** Points that move together, with one element or else with the page. */
interface Group {
  layer: number;
  points: Placed[];
  /** What to add to the points to get their viewport position now. Null if none can be near the viewport. */
  shift(visibleOnly: boolean): [x: number, y: number] | null;
  /** Whether scrolling can carry the points under a bar or out of their pane. */
  scrolls: boolean;
}

type Visitor = (x: number, y: number, count: number, layer: number) => void;

/** Bounds the memory that finding the peak takes, on pages that scroll without end. */
const TALLEST_PAGE = 60_000;

export const contains = (box: Box, x: number, y: number): boolean =>
  x >= box.left && y >= box.top && x < box.left + box.width && y < box.top + box.height;

/** The part of the viewport in which the page scrolls. */
export function paneOf(scroller: Element): Box {
  if (scroller !== document.scrollingElement) return scroller.getBoundingClientRect();
  return { left: 0, top: 0, width: innerWidth, height: innerHeight };
}

export class Layout {
  readonly counts: Record<Placement, number> = { placed: 0, hidden: 0, unmatched: 0 };
  readonly reports = new Map<string, ElementReport>();
  readonly elements = new Map<string, Element>();
  /** For each element on show, its key and its points in each layer. */
  readonly tallies = new Map<Element, { key: string; counts: number[] }>();
  /** All points of each layer, placed or not. */
  readonly totals: number[] = [];
  private readonly groups: Group[] = [];

  constructor(
    readonly layers: readonly Layer[],
    private readonly scroller: Element,
    private readonly bars: readonly Element[],
  ) {
    for (const [index, layer] of layers.entries()) this.place(layer, index);
  }

  /** Visits every placed point, at its viewport position. */
  visitAll(visit: Visitor): void {
    for (const { layer, points, shift } of this.groups) {
      const [left, top] = shift(false) ?? [0, 0];
      for (const point of points) visit(point.x + left, point.y + top, point.count, layer);
    }
  }

  /** Visits the points whose heat shows in the viewport. */
  visitVisible(visit: Visitor): void {
    const pane = paneOf(this.scroller);
    const inPane = this.scroller === document.scrollingElement ? () => true : contains;
    const bars = this.bars.filter((bar) => staysPut(bar, this.scroller) && isOnTop(bar));
    const barBoxes = bars.map((bar) => bar.getBoundingClientRect());
    const bottom = innerHeight + RADIUS;
    for (const { layer, points, shift, scrolls } of this.groups) {
      const offset = shift(true);
      if (!offset) continue;
      for (const point of points) {
        const x = point.x + offset[0];
        const y = point.y + offset[1];
        if (y < -RADIUS || y > bottom) continue;
        if (scrolls && (!inPane(pane, x, y) || barBoxes.some((box) => contains(box, x, y)))) continue;
        visit(x, y, point.count, layer);
      }
    }
  }

  visibleDensity(): Density {
    const density = new Density(innerWidth, innerHeight);
    this.visitVisible((x, y, count, layer) => density.add(x, y, count * this.weightOf(layer)));
    density.blur();
    return density;
  }

  pageDensity(height = pageSize(this.scroller)[1]): Density {
    const density = new Density(innerWidth, Math.min(height, TALLEST_PAGE));
    const [, top] = scrollOffset(this.scroller);
    this.visitAll((x, y, count, layer) => density.add(x, y + top, count * this.weightOf(layer)));
    density.blur();
    return density;
  }

  /** How many points of each layer pass the test of their viewport position. */
  count(isInside: (x: number, y: number) => boolean): number[] {
    const counts = this.layers.map(() => 0);
    this.visitAll((x, y, count, layer) => {
      if (isInside(x, y)) counts[layer] = (counts[layer] as number) + count;
    });
    return counts;
  }

  private weightOf(layer: number): number {
    return (this.layers[layer] as Layer).weight;
  }

  private place(layer: Layer, index: number): void {
    const placement = placeClicks(document, layer);
    for (const status of ["placed", "hidden", "unmatched"] as const) this.counts[status] += placement[status];
    this.totals.push(placement.placed + placement.hidden + placement.unmatched);

    const byKey = new Map<string | undefined, Placed[]>();
    for (const point of placement.points) {
      const points = byKey.get(point.key);
      if (points) points.push(point);
      else byKey.set(point.key, [point]);
    }
    for (const [key, location] of placement.locations) {
      const label = location.status === "unmatched" ? "" : labelOf(location.element);
      this.reports.set(key, { placement: location.status, label });
      if (location.status === "placed") this.anchor(key, location.element, byKey.get(key) ?? [], index);
    }

    const loose = byKey.get(undefined) ?? [];
    const withPage = (): [number, number] => {
      const [left, top] = scrollOffset(this.scroller);
      return [-left, -top];
    };
    this.groups.push(
      { layer: index, points: loose.filter((point) => !point.fixed), shift: withPage, scrolls: true },
      { layer: index, points: loose.filter((point) => point.fixed), shift: () => [0, 0], scrolls: false },
    );
  }

  private anchor(key: string, element: Element, points: Placed[], layer: number): void {
    this.elements.set(key, element);
    const tally = this.tallies.get(element) ?? { key, counts: this.layers.map(() => 0) };
    tally.counts[layer] = points.reduce((sum, point) => sum + point.count, tally.counts[layer] as number);
    this.tallies.set(element, tally);

    const fixed = points[0]?.fixed ?? false;
    const placedAt = element.getBoundingClientRect();
    const [left, top] = fixed ? [0, 0] : scrollOffset(this.scroller);
    const shift = (visibleOnly: boolean): [number, number] | null => {
      const box = element.getBoundingClientRect();
      const gone = box.width + box.height === 0;
      if (visibleOnly && (gone || box.bottom < -RADIUS || box.top > innerHeight + RADIUS)) return null;
      return [box.left - placedAt.left - left, box.top - placedAt.top - top];
    };
    this.groups.push({ layer, points, shift, scrolls: !fixed && !this.bars.some((bar) => isWithin(element, bar)) });
  }
}
