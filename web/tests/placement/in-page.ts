// The parts of the placement benchmark that run inside a page. They tell which element was clicked by its place among
// its parent's children, and know nothing of keys.
import type { Clicks } from "../../shared/place.ts";
import type { Click } from "../../tracker/beacon.ts";

/** Child numbers from the document down, with -1 for a step into a shadow root. */
export type Address = number[];

/** Notes the element of each click in `clicked`, and keeps the page from acting on it. */
export function holdStill(): void {
  const clicked: Address[] = [];
  const addressOf = (node: Node): Address => {
    if (node instanceof ShadowRoot) return [...addressOf(node.host), -1];
    return node.parentNode
      ? [...addressOf(node.parentNode), [...node.parentNode.children].indexOf(node as Element)]
      : [];
  };
  Object.assign(window, { clicked });
  for (const type of ["mousedown", "mouseup", "click"]) {
    const hold = (event: Event): void => {
      event.preventDefault();
      event.stopPropagation();
      if (type !== "click") return;
      const path = event.composedPath().filter((node) => node instanceof Element);
      clicked.push(addressOf(path.find((element) => element.matches("a, button, label")) ?? path[0]));
    };
    document.addEventListener(type, hold, true);
  }
}

/**
 * Scrolls to an element and returns a point on it, or nothing if it is covered. Seven draws in ten take a control, and
 * the rest take text or a picture.
 */
export function aim([kind, which, line, across, down]: number[]): [number, number] | undefined {
  const within = (scope: ParentNode): Element[] =>
    [...scope.querySelectorAll("*")].flatMap((element) => [
      element,
      ...(element.shadowRoot ? within(element.shadowRoot) : []),
    ]);
  const selector = kind < 0.7 ? "a, button, input, label" : "h1, h2, h3, h4, p, li, td, img, canvas, span";
  const candidates = within(document.body).filter(
    (element) => element.matches(selector) && element.checkVisibility({ visibilityProperty: true }),
  );
  const element = candidates[Math.floor(which * candidates.length)];
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const lines = element.getClientRects();
  const box = lines[Math.floor(line * lines.length)];
  const [x, y] = [Math.round(box.left + across * box.width), Math.round(box.top + down * box.height)];
  const hit = (element.getRootNode() as Document).elementFromPoint(x, y);
  return element.contains(hit) && !hit?.closest(":disabled") ? [x, y] : undefined;
}

export interface Trial {
  address: Address;
  click: Click;
  viewportWidth: number;
}

export interface Score {
  clicks: number;
  placed: number;
  hidden: number;
  unmatched: number;
  /** Clicks rightly listed as hidden: at this width their element has no box, or none within the window's sides. */
  absent: number;
  /** Clicks drawn inside the element that was clicked, by each method. */
  byElement: number;
  byPixel: number;
  misses: string[];
}

/** Draws the server's map on the unscrolled page. A click that is not drawn, though its element is there, is a miss. */
export function score({ map, trials }: { map: Clicks; trials: Trial[] }): Score {
  const { points, placed, hidden, unmatched, locations } = shared.placeClicks(document, map);
  const result: Score = {
    clicks: trials.length,
    placed,
    hidden,
    unmatched,
    absent: 0,
    byElement: 0,
    byPixel: 0,
    misses: [],
  };
  for (const { address, click, viewportWidth } of trials) {
    let node: ParentNode | null | undefined = document;
    for (const step of address) node = step < 0 ? (node as Element)?.shadowRoot : node?.children[step];
    const boxes = [...((node as Element)?.getClientRects() ?? [])];
    const status = locations.get(click.el ?? "")?.status;
    if (status === "hidden" && node && !boxes.some((box) => box.right > 0 && box.left < innerWidth)) {
      result.absent++;
      continue;
    }
    const isOn = ({ x, y }: { x: number; y: number }): boolean =>
      boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
    const drawn = points.filter(({ key }) => key === click.el);
    if (drawn.length > 0 && drawn.every(isOn)) result.byElement++;
    else result.misses.push(`${click.el} (${status})`);
    if (isOn({ x: (click.x * innerWidth) / viewportWidth, y: click.y })) result.byPixel++;
  }
  return result;
}
