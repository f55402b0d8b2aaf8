// Where something happened: on the page, and inside the element that the visitor meant.
import { keyOf } from "../shared/key.ts";
import { scrollOffset, staysPut } from "../shared/page.ts";
import type { Spot } from "./beacon.ts";
import { nearest } from "./host.ts";
import { scroller } from "./view.ts";

export const CONTROLS = "a,button,input,select,label,summary,[role=button]";

const share = (offset: number, length: number): number =>
  Math.round(Math.min(1, Math.max(0, offset / length || 0)) * 1000) / 1000;

/** The spot under a pointer event, or without one the centre of the element. There is none in an ignored subtree. */
export const spotOf = (path: EventTarget[], pointer?: MouseEvent | false): Spot | undefined => {
  // The icon or the word inside a control stands for the control, and a shape for its drawing.
  const element = (nearest(path, `${CONTROLS},[data-heatlog-name]`) || nearest(path, ":not(svg *)")) as Element;
  if (!element.isConnected || nearest(path, "[data-heatlog-ignore]")) return undefined;
  const { x: left, y: top, width, height } = element.getBoundingClientRect();
  const x = pointer ? pointer.clientX : left + width / 2;
  const y = pointer ? pointer.clientY : top + height / 2;
  // The page's own background is better placed by the page grid.
  const isAnchored = element !== scroller && !element.matches("html,body");
  const isFixed = isAnchored && staysPut(element, scroller);
  const [scrolledX, scrolledY] = isFixed ? [0, 0] : scrollOffset(scroller);
  return {
    x: Math.round(x + scrolledX),
    y: Math.round(y + scrolledY),
    fixed: +isFixed,
    ...(isAnchored && { el: keyOf(element), at: [share(x - left, width), share(y - top, height)] }),
  };
};
