// Puts counted clicks back on a document, at whatever width it has now. Every click ends as exactly one of placed,
// hidden (its element is there but not shown) or unmatched (no element has its key).
import { type FindElements, indexElements } from "./find.ts";
import { layoutParent, pageSize, scrollContainer, scrollOffset, staysPut } from "./page.ts";

/** Cells along each side of an element's grid. */
const ELEMENT_GRID = 32;

/** `[column, row, count]` in an element's grid, or `[x, y, count]` in pixels at the band's reference width. */
export type Cell = readonly [number, number, number];

export interface Clicks {
  elements: readonly { key: string; cells: readonly Cell[] }[];
  /** Clicks with no element, from the page's top left. */
  loose: readonly Cell[];
  /** Clicks with no element, from the viewport's top left. */
  fixed: readonly Cell[];
  referenceWidth: number;
}

/** In page pixels, or in viewport pixels if `fixed`. */
export interface Point {
  x: number;
  y: number;
  count: number;
  fixed: boolean;
  key?: string;
}

export type Location = { status: "placed" | "hidden"; element: Element } | { status: "unmatched" };

export interface Placement {
  points: Point[];
  locations: Map<string, Location>;
  placed: number;
  hidden: number;
  unmatched: number;
}

function overlaps(box: DOMRect, frame: DOMRect, alongX: boolean, alongY: boolean): boolean {
  const missesX = alongX && Math.min(box.right, frame.right) <= Math.max(box.left, frame.left);
  const missesY = alongY && Math.min(box.bottom, frame.bottom) <= Math.max(box.top, frame.top);
  return !missesX && !missesY;
}

/** Whether a collapsed panel, a carousel or a side pane's own scrolling cuts the element off. */
function isClipped(element: Element, box: DOMRect, scroller: Element): boolean {
  let position = getComputedStyle(element).position;
  for (let parent = layoutParent(element); parent && position !== "fixed"; parent = layoutParent(parent)) {
    if (parent === scroller || parent === document.body) return false;
    const style = getComputedStyle(parent);
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    position = style.position;
    if (style.display === "contents" || style.display === "inline") continue;
    const frame = parent.getBoundingClientRect();
    if (!overlaps(box, frame, style.overflowX !== "visible", style.overflowY !== "visible")) return true;
  }
  return false;
}

/**
 * Whether a visitor who scrolls the page can see the element. A transparent field counts as shown: styled checkboxes
 * and file pickers lay one over their picture.
 */
export function isShown(element: Element, scroller: Element): boolean {
  const judged = element.localName === "input" ? (element.parentElement ?? element) : element;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  if (!judged.checkVisibility({ opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  const [left, top] = scrollOffset(scroller);
  const reachable = staysPut(element, scroller)
    ? new DOMRect(0, 0, innerWidth, innerHeight)
    : new DOMRect(-left, -top, ...pageSize(scroller));
  return overlaps(box, reachable, true, true) && !isClipped(element, box, scroller);
}

/** Where a key's clicks belong: on the first of its elements that is shown. */
function locate(find: FindElements, key: string, scroller: Element): Location {
  const elements = find(key);
  const shown = elements.find((element) => isShown(element, scroller));
  if (shown) return { status: "placed", element: shown };
  return elements[0] ? { status: "hidden", element: elements[0] } : { status: "unmatched" };
}

/**
 * Measures an element once, and gives the viewport position of any cell of its grid. Where a link wraps, a cell that
 * falls beside its lines moves onto the nearest one.
 */
function cellPositions(element: Element): (column: number, row: number) => [x: number, y: number] {
  const box = element.getBoundingClientRect();
  const lines = [...element.getClientRects()].filter((line) => line.width > 2 && line.height > 2);
  return (column, row) => {
    const x = box.left + ((column + 0.5) / ELEMENT_GRID) * box.width;
    const y = box.top + ((row + 0.5) / ELEMENT_GRID) * box.height;
    let nearest: [number, number] = [x, y];
    let nearestDistance = Number.POSITIVE_INFINITY;
    for (const line of lines) {
      const lineX = Math.min(Math.max(x, line.left + 1), line.right - 1);
      const lineY = Math.min(Math.max(y, line.top + 1), line.bottom - 1);
      const distance = Math.hypot(lineX - x, lineY - y);
      if (distance >= nearestDistance) continue;
      nearest = [lineX, lineY];
      nearestDistance = distance;
    }
    return nearest;
  };
}

/** Places all of a map's clicks on the document as it is laid out and scrolled now. */
export function placeClicks(page: Document, clicks: Clicks): Placement {
  const find = indexElements(page);
  const scroller = scrollContainer(page);
  const [left, top] = scrollOffset(scroller);
  const placement: Placement = { points: [], locations: new Map(), placed: 0, hidden: 0, unmatched: 0 };
  for (const { key, cells } of clicks.elements) {
    const location = locate(find, key, scroller);
    placement.locations.set(key, location);
    for (const [, , count] of cells) placement[location.status] += count;
    if (location.status !== "placed") continue;
    const fixed = staysPut(location.element, scroller);
    const positionOf = cellPositions(location.element);
    for (const [column, row, count] of cells) {
      const [x, y] = positionOf(column, row);
      placement.points.push(fixed ? { x, y, count, fixed, key } : { x: x + left, y: y + top, count, fixed, key });
    }
  }
  const scale = innerWidth / clicks.referenceWidth;
  for (const fixed of [false, true]) {
    for (const [x, y, count] of fixed ? clicks.fixed : clicks.loose) {
      placement.points.push({ x: x * scale, y, count, fixed });
      placement.placed += count;
    }
  }
  return placement;
}
