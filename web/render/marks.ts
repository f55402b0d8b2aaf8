// What the stage shows on top of the heat: outlines, the dragged rectangle and the figures by the pointer.

import type { Point } from "./gestures.ts";
import type { Box } from "./paint.ts";

export const MARKS_CSS = `
canvas { position: absolute }
div { position: absolute; box-sizing: border-box; --px: calc(1px / var(--zoom, 1)) }
.hovered { outline: var(--px) dashed #17151f; box-shadow: 0 0 0 var(--px) #fff }
.selected { border-radius: 3px; box-shadow: 0 0 0 calc(2 * var(--px)) #fff, 0 0 0 calc(4 * var(--px)) #17151f }
.area { box-shadow: 0 0 0 calc(2 * var(--px)) #fff, 0 0 0 200vmax rgb(23 21 31 / 0.35) }
.ping { width: 56px; height: 56px; margin: -28px; border: 4px solid #fff; border-radius: 50%; opacity: 0;
  box-shadow: 0 0 0 3px #5335cf, inset 0 0 0 3px #5335cf; animation: ping 1.2s ease-out 2 }
@keyframes ping { from { opacity: 1; scale: 0.1 } 60% { opacity: 1 } }
@media (prefers-reduced-motion) { @keyframes ping { from { opacity: 1 } } }
.tip { max-width: 24em; width: max-content; padding: 0.6em 0.85em; border-radius: 0.6em; color: #fff; background: #17151f;
  font: calc(13 * var(--px)) / 1.45 Inter, system-ui, sans-serif; white-space: pre-line; overflow-wrap: anywhere;
  box-shadow: 0 0 0 var(--px) rgb(255 255 255 / 0.25), 0 0.4em 1.2em rgb(0 0 0 / 0.3) }
.tip::first-line { font-weight: 600 }`;

type Outline = "hovered" | "selected" | "area";

const TIP_GAP = 16;

export function moveTo(element: HTMLElement, box: Box): void {
  for (const side of ["left", "top", "width", "height"] as const) element.style[side] = `${box[side]}px`;
}

export class Marks {
  private readonly marks: Record<Outline | "tip", HTMLElement>;

  constructor(private readonly root: ShadowRoot) {
    const mark = (className: string): HTMLElement =>
      root.appendChild(Object.assign(document.createElement("div"), { className, hidden: true }));
    this.marks = { area: mark("area"), hovered: mark("hovered"), selected: mark("selected"), tip: mark("tip") };
  }

  setZoom(zoom: number): void {
    for (const mark of Object.values(this.marks)) mark.style.setProperty("--zoom", String(zoom));
  }

  outline(which: Outline, box: Box | null | undefined): void {
    const mark = this.marks[which];
    mark.hidden = !box;
    if (box) moveTo(mark, box);
  }

  /** Rings a point that has just arrived. */
  ping({ x, y }: Point): void {
    const ring = this.root.appendChild(Object.assign(document.createElement("div"), { className: "ping" }));
    ring.style.left = `${x}px`;
    ring.style.top = `${y}px`;
    ring.addEventListener("animationend", () => ring.remove());
  }

  tip(point: Point | null, lines: string[]): void {
    const { tip } = this.marks;
    tip.hidden = !point || lines.length === 0;
    if (!point) return;
    tip.textContent = lines.join("\n");
    const beside = (at: number, size: number, room: number): string =>
      `${Math.max(at + TIP_GAP + size > room ? at - TIP_GAP - size : at + TIP_GAP, 0)}px`;
    tip.style.left = beside(point.x, tip.offsetWidth, innerWidth);
    tip.style.top = beside(point.y, tip.offsetHeight, innerHeight);
  }
}
