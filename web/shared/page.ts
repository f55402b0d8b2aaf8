// This window's page as a visitor meets it: what scrolls, and what stays put. Page pixels are counted from the window's
// top left when nothing is scrolled, so an app shell whose `main` scrolls measures like any other long page.

/** The parent that an element is laid out in, through slots and shadow roots. */
export const layoutParent = (element: Element): Element | undefined =>
  element.assignedSlot || element.parentElement || (element.parentNode as ShadowRoot).host;

/** The element whose `scrollTop` moves the page: the document's, or else the longest large pane at the centre. */
export const scrollContainer = (page: Document): Element => {
  let longest = page.scrollingElement || page.body;
  const search = (scope: Document | ShadowRoot): void => {
    for (const element of scope.elementsFromPoint(innerWidth / 2, innerHeight / 2)) {
      if (element.getRootNode() !== scope) continue;
      const isLongPane = element.scrollHeight > longest.scrollHeight && element.clientHeight > innerHeight / 2;
      if (isLongPane && /auto|scroll/.test(getComputedStyle(element).overflowY)) longest = element;
      if (element.shadowRoot) search(element.shadowRoot);
    }
  };
  // A shell often lets the window scroll by a stray margin.
  if (longest.scrollHeight < innerHeight * 1.1) search(page);
  return longest;
};

/** What to add to a viewport position to get a page position. Right-to-left pages scroll from their far end. */
export const scrollOffset = (scroller: Element): [x: number, y: number] => [
  scroller.scrollLeft +
    (getComputedStyle(scroller).direction === "rtl" ? scroller.scrollWidth - scroller.clientWidth : 0),
  scroller.scrollTop,
];

/** The whole page's width and height, with any bars around an inner scroll container. */
export const pageSize = (scroller: Element): [width: number, height: number] => [
  scroller.scrollWidth - scroller.clientWidth + innerWidth,
  scroller.scrollHeight - scroller.clientHeight + innerHeight,
];

/** Whether an element stays put as the page scrolls: it is fixed, stuck at the top, or outside the scroll container. */
export const staysPut = (element: Element | undefined, scroller: Element): boolean => {
  if (element === scroller) return false;
  if (!element) return true;
  const { position, top } = getComputedStyle(element);
  // The document's own box moves up as it scrolls, while its window starts at 0.
  const isStuck = (): boolean =>
    Math.abs(
      element.getBoundingClientRect().top - Math.max(0, scroller.getBoundingClientRect().top) - parseFloat(top),
    ) < 2;
  return position === "fixed" || (position === "sticky" && isStuck()) || staysPut(layoutParent(element), scroller);
};
