// Reads the pointer while the map is being inspected: a hover, a pick, or a dragged rectangle.
// The page hears none of it, and still scrolls by wheel, touch and keyboard. At other times only hovers are read.

import { isOwnElement } from "./host.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Gestures {
  isActive(): boolean;
  hover(point: Point | null): void;
  pick(point: Point): void;
  dragStart(point: Point): void;
  dragTo(point: Point, done: boolean): void;
  cancel(): void;
}

const DRAG_DISTANCE = 6;

export function listenForGestures(gestures: Gestures, signal: AbortSignal): void {
  let pressed: Point | null = null;
  let dragging = false;

  const listen = <Type extends keyof WindowEventMap>(
    type: Type,
    handle: (event: WindowEventMap[Type]) => void,
  ): void => {
    const guarded = (event: WindowEventMap[Type]): void => {
      if (!gestures.isActive()) return;
      if (isOwnElement(event.target) && !dragging) {
        gestures.hover(null);
        return;
      }
      event.stopImmediatePropagation();
      handle(event);
    };
    addEventListener(type, guarded, { capture: true, signal });
  };
  const pointOf = (event: MouseEvent): Point => ({ x: event.clientX, y: event.clientY });

  listen("pointerdown", (event) => {
    pressed = event.button === 0 ? pointOf(event) : null;
  });
  listen("pointermove", (event) => {
    const point = pointOf(event);
    // The button was let go outside the window.
    if (event.buttons === 0) pressed = null;
    const far = pressed && Math.hypot(point.x - pressed.x, point.y - pressed.y) > DRAG_DISTANCE;
    if (pressed && far && !dragging && event.pointerType !== "touch") {
      dragging = true;
      gestures.dragStart(pressed);
    }
    if (!dragging) return gestures.hover(point);
    dragging = pressed !== null;
    gestures.dragTo(point, !dragging);
  });
  listen("pointerup", (event) => {
    if (dragging) gestures.dragTo(pointOf(event), true);
    else if (pressed) gestures.pick(pointOf(event));
    pressed = null;
    dragging = false;
  });
  for (const type of ["mousedown", "mouseup", "click", "dblclick", "dragstart", "selectstart"] as const) {
    listen(type, (event) => event.preventDefault());
  }
  const hoverOnly = (event: PointerEvent): void => {
    if (!gestures.isActive()) gestures.hover(isOwnElement(event.target) ? null : pointOf(event));
  };
  addEventListener("pointermove", hoverOnly, { capture: true, passive: true, signal });
  document.documentElement.addEventListener("mouseleave", () => gestures.hover(null), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && gestures.cancel(), { signal });
}
