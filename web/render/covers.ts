// Finds what floats over the page. Bars and rails are part of it. Banners, dialogs and their backdrops are covers,
// which the analyst can lift and put back.

import { allElements, elementAt, isWithin } from "./tree.ts";

export interface Floating {
  /** Fixed and sticky parts of the page, under which its content scrolls. */
  bars: Element[];
  covers: Element[];
}

const COVER_NAME = /cookie|consent|gdpr|modal|popup|backdrop/i;

export function findFloating(scroller: Element): Floating {
  const floating: Floating = { bars: [], covers: [] };
  for (const element of allElements()) {
    const { position } = getComputedStyle(element);
    const isDialog = element.matches("dialog[open], [aria-modal=true]");
    if (position !== "fixed" && position !== "sticky" && !isDialog) continue;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (isWithin(scroller, element) || floating.covers.some((cover) => isWithin(element, cover))) continue;
    const isCover = isDialog || (position === "fixed" && coversContent(element));
    (isCover ? floating.covers : floating.bars).push(element);
  }
  return floating;
}

function coversContent(element: Element): boolean {
  const box = element.getBoundingClientRect();
  const onScreen = box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
  if (!onScreen || box.width * box.height === 0) return false;
  if (COVER_NAME.test(`${element.id} ${element.getAttribute("class")} ${element.getAttribute("aria-label")}`))
    return true;
  const isTopBar = box.top < innerHeight / 8 && box.height < innerHeight / 4;
  const isRail = box.height > innerHeight * 0.6 && box.width < innerWidth * 0.35;
  if (isTopBar || isRail || element.matches("nav, main") || element.querySelector("main")) return false;
  return isOnTop(element);
}

/** Whether the element is what a click at its centre would hit, as a fixed wallpaper is not. */
export function isOnTop(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return isWithin(elementAt(box.left + box.width / 2, box.top + box.height / 2), element);
}

/** Hides the covers and frees the scrolling that they locked. Returns the way back. */
export function liftCovers(covers: Element[]): () => void {
  const undo = covers.map((cover) => override(cover, "display", "none"));
  for (const cover of covers) {
    // A modal dialog keeps the rest of the page inert until it closes.
    if (!(cover instanceof HTMLDialogElement && cover.matches(":modal"))) continue;
    cover.close();
    undo.push(() => cover.show());
  }
  for (const root of covers.length > 0 ? [document.documentElement, document.body] : []) {
    const locked = getComputedStyle(root).overflowY === "hidden" && root.scrollHeight > innerHeight;
    if (locked) undo.push(override(root, "overflow", "visible"));
  }
  return () => {
    for (const step of undo) step();
  };
}

function override(element: Element, property: string, value: string): () => void {
  const { style } = element as HTMLElement;
  const before = [style.getPropertyValue(property), style.getPropertyPriority(property)] as const;
  style.setProperty(property, value, "important");
  return () => style.setProperty(property, ...before);
}
